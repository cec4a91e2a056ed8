! Iterative solvers as Fortran programs write them: GMRES on a dense matrix, and conjugate gradients on a band.
program krylov
  implicit none
  double precision, external :: ddot, dnrm2
  integer :: state = 1
  print '(a, es18.10)', 'result gmres ', gmres(400, 40, 500)
  print '(a, es18.10)', 'result cg ', cg(3000, 12, 150)
contains
  double precision function noise()
    state = int(mod(48271_8 * state, 2147483647_8))
    noise = state / 2147483647d0 - 0.5d0
  end function

  double precision function gmres(n, m, systems) result(total)
    integer, intent(in) :: n, m, systems
    double precision, allocatable :: a(:, :), v(:, :)
    double precision :: h(m + 1, m), g(m + 1), c(m), s(m), x(n)
    integer :: i, j, system
    allocate (a(n, n), v(n, m + 1))
    a = reshape([(noise() / sqrt(dble(n)), i = 1, n * n)], [n, n])
    forall (i = 1:n) a(i, i) = a(i, i) + 0.5d0
    total = 0
    do system = 1, systems
      v(:, 1) = [(noise(), i = 1, n)]
      g = 0
      g(1) = dnrm2(n, v, 1)
      call dscal(n, 1 / g(1), v, 1)
      do j = 1, m
        call dgemv('N', n, n, 1d0, a, n, v(1, j), 1, 0d0, v(1, j + 1), 1)
        do i = 1, j
          h(i, j) = ddot(n, v(1, i), 1, v(1, j + 1), 1)
          call daxpy(n, -h(i, j), v(1, i), 1, v(1, j + 1), 1)
        end do
        h(j + 1, j) = dnrm2(n, v(1, j + 1), 1)
        call dscal(n, 1 / h(j + 1, j), v(1, j + 1), 1)
        do i = 1, j - 1
          call drot(1, h(i, j), 1, h(i + 1, j), 1, c(i), s(i))
        end do
        call drotg(h(j, j), h(j + 1, j), c(j), s(j))
        call drot(1, g(j), 1, g(j + 1), 1, c(j), s(j))
      end do
      call dtrsv('U', 'N', 'N', m, h, m + 1, g, 1)
      call dgemv('N', n, m, 1d0, v, n, g, 1, 0d0, x, 1)
      total = total + dnrm2(n, x, 1)
    end do
  end function

  double precision function cg(n, k, systems) result(total)
    integer, intent(in) :: n, k, systems
    double precision, allocatable :: band(:, :)
    double precision :: x(n), r(n), p(n), q(n), now, before, step
    integer :: i, system, iteration
    band = reshape([(noise(), i = 1, (k + 1) * n)], [k + 1, n])
    band(1, :) = band(1, :) + 4
    total = 0
    do system = 1, systems
      r = [(noise(), i = 1, n)]
      x = 0
      p = r
      now = ddot(n, r, 1, r, 1)
      do iteration = 1, 60
        call dsbmv('L', n, k, 1d0, band, k + 1, p, 1, 0d0, q, 1)
        step = now / ddot(n, p, 1, q, 1)
        call daxpy(n, step, p, 1, x, 1)
        call daxpy(n, -step, q, 1, r, 1)
        before = now
        now = ddot(n, r, 1, r, 1)
        p = r + now / before * p
      end do
      total = total + dnrm2(n, x, 1)
    end do
  end function
end program
