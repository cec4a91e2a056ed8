//! Threads that share a queue.

use std::sync::{Arc, mpsc};
use std::time::Duration;

use vitrum_gpu::Queue;
use vitrum_testkit::{in_child, skip_for_want_of};

use crate::pocl_devices;

#[test]
fn threads_share_a_queue_whose_driver_runs_commands_as_they_come() {
    const THREADS: i32 = 6;
    if pocl_devices().is_empty() {
        return skip_for_want_of("PoCL");
    }
    in_child(&[("POCL_DEVICES", "basic")], || {
        let queue = Arc::new(Queue::new(pocl_devices()[0]).unwrap());
        let (done, results) = mpsc::channel();
        for thread in 0..THREADS {
            let (queue, done) = (queue.clone(), done.clone());
            // Not scoped, so that a deadlock fails the test instead of hanging it.
            std::thread::spawn(move || {
                let values = vec![thread; 1 << 18];
                let round_trip = |_| {
                    let copy = queue.copy_of(&queue.upload(&values).unwrap()).unwrap();
                    queue.download::<i32>(&copy).unwrap() == values
                };
                done.send((0..30).all(round_trip)).unwrap();
            });
        }
        for _ in 0..THREADS {
            assert_eq!(results.recv_timeout(Duration::from_secs(60)), Ok(true));
        }
    });
}
