//! Threads that share a queue.

use std::sync::{Arc, mpsc};
use std::time::Duration;

use crate::on_pocl;

#[test]
fn threads_share_a_queue_whose_driver_runs_commands_as_they_come() {
    const THREADS: i32 = 6;
    if vitrum_testkit::skipped_under_wine(
        "PoCL's basic driver, as a test's variables do not reach Linux's OpenCL",
    ) {
        return;
    }
    on_pocl(&[("POCL_DEVICES", "basic basic")], |queue, _| {
        let queue = Arc::new(queue);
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
