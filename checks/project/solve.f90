program solve
  implicit none
  double precision :: a(2, 2), x(2)
  integer :: pivots(2), info
  a = reshape([1, 2, 1, -1], [2, 2])
  x = [28, 5]
  call dgesv(2, 1, a, 2, pivots, x, 2, info)
  if (info /= 0) stop 1
  print '(i0, 1x, i0)', nint(x)
end program
