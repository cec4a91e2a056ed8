use vitrum_gpu::{DataType, Matrix, Platform, Queue, Status, device, devices, why_absent};
use vitrum_testkit::in_child;

use crate::{assert_fails, on_pocl};

#[test]
fn ids_are_places_in_the_list_and_take_a_process_index() {
    on_pocl(&[], |_, second| {
        for (index, each) in devices().iter().enumerate() {
            let description = each.description();
            assert_eq!((description.client_id, description.global_id()), (index, index));
            assert_eq!(device(each.name()), Ok(each));
            assert!(
                description
                    .attribute("memory_bytes")
                    .and(description.attribute("compute_units"))
                    .is_some()
            );
        }
        assert_eq!(devices()[0].name(), "cpu");
        let own = second.device().description();
        assert_eq!(own.user_string(), format!("opencl:{} ({})", own.device_id, own.kind));
        let remote = own.in_process(3);
        assert_eq!(remote.global_id(), 3 * 2048 + own.client_id);
        assert!(remote.debug_string().contains(" process_index=3 "));
        assert_eq!(why_absent(Platform::OpenCl), None);
    });
}

#[test]
fn a_missing_driver_is_a_reason_and_the_cpu_still_holds_buffers() {
    if vitrum_testkit::skipped_under_wine(
        "a missing driver, as a test's variables do not reach Linux's OpenCL",
    ) {
        return;
    }
    let empty = tempfile::tempdir().unwrap();
    in_child(&[("OCL_ICD_VENDORS", empty.path().to_str().unwrap())], || {
        assert!(why_absent(Platform::OpenCl).unwrap().contains("OpenCL."));
        assert_fails(device("opencl:0"), Status::InvalidArguments, "OpenCL.");
        let queue = Queue::new(device("cpu").unwrap()).unwrap();
        let buffer = queue.upload(&[1.5f64]).unwrap();
        assert_eq!(queue.download::<f64>(&buffer).unwrap(), [1.5]);
        let one = Matrix::col_major(&buffer, 1, 1);
        assert_fails(queue.gemm(1.0, one, one, 0.0, one), Status::Unimplemented, "only moves data");
    });
}

#[test]
fn a_copy_between_devices_may_be_empty_or_larger_than_its_staging() {
    on_pocl(&[], |first, second| {
        for len in [0, (8 << 20) + 3] {
            let values: Vec<u64> = (0..len).collect();
            let from = first.upload(&values).unwrap();
            let to = second.zeros(DataType::U64, values.len()).unwrap();
            first.copy(&from, &from).unwrap();
            first.copy(&from, &to).unwrap();
            assert!(second.download::<u64>(&to).unwrap() == values);
        }
    });
}

#[test]
#[cfg(unix)]
fn a_forked_child_gets_an_error_and_no_hang() {
    use crate::{FILL, compile};
    on_pocl(&[("VITRUM_VERBOSE", "1")], |queue, _| {
        let (buffer, kernel) = (queue.upload(&[1]).unwrap(), compile(&queue, "fill", FILL));
        // SAFETY: the child only calls the library and leaves, and the parent waits for it.
        unsafe {
            let child = libc::fork();
            if child == 0 {
                libc::alarm(20);
                let error = queue.download::<i32>(&buffer).unwrap_err();
                drop((queue, buffer, kernel));
                libc::_exit(i32::from(!error.message().contains("forked")));
            }
            let mut status = -1;
            libc::waitpid(child, &mut status, 0);
            assert_eq!(status, 0);
        }
        assert_eq!(queue.download::<i32>(&buffer).unwrap(), [1]);
    });
}
