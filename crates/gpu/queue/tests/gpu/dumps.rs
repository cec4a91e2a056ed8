use vitrum_gpu::dump::{self, Value};
use vitrum_gpu::{Grid, Source, Status};
use vitrum_testkit::skip_for_want_of;

use crate::{assert_fails, compile, on_pocl};

#[allow(dead_code)]
#[path = "../../examples/find_the_bug.rs"]
mod example;

const CLOSING: &str = "\n***********************************************************\n\n";

#[test]
fn host_dumps_have_cutlasss_layout_and_every_digit() {
    let fragments = vec![[0.1f64, 9.0, -1e300, 9.0, 9.0]; 40];
    let text = dump::dump_fragment(&fragments, 34, 3, 2).unwrap().to_string();
    let opening = "\n*******************Dumping the fragments*******************\n\n";
    assert!(text.starts_with(&format!("{opening}TB0 W0 T0: 0.1 -1e300 \n")), "{text}");
    assert!(text.ends_with(&format!("TB0 W1 T1: 0.1 -1e300 \n{CLOSING}")), "{text}");

    let memory: Vec<u64> = (0..40).collect();
    let opening = "\n********Dumping the shared memory of TB 0*******\n\n";
    let text = dump::dump_shmem(&memory, 22, 5).unwrap().to_string();
    assert_eq!(text, format!("{opening}0 5 10 15 \n16 21 \n{CLOSING}"));

    let invalid = [
        (dump::dump_fragment(&fragments, 41, 0, 1), "N is 41, but must be from 0 to 40"),
        (dump::dump_fragment(&fragments, 0, 6, 1), "M is 6, but must be from 0 to 5"),
        (dump::dump_fragment(&fragments, 0, 0, 0), "S is 0, but must be from 1 to 5"),
        (dump::dump_shmem(&memory, 0, 1), "size is 0"),
        (dump::dump_shmem(&memory, 41, 1), "size is 41"),
        (dump::dump_shmem(&memory, 1, 17), "S is 17, but must be from 1 to 16"),
    ];
    invalid
        .into_iter()
        .for_each(|(result, words)| assert_fails(result, Status::InvalidArguments, words));
}

#[test]
fn a_launch_prints_halves_from_a_helper_and_from_one_block_only() {
    const TEXT: &str = "#include <vitrum_dump.h>
        void helper(VITRUM_DUMP, local half *values) { dump_shmem(values, 2); }
        kernel void halves(VITRUM_DUMP, int block) {
            local ushort bits[2];
            if (get_local_id(0) == 0) bits[0] = 0x3555, bits[1] = 0xfc00;
            if (get_group_id(0) == block) helper(vitrum_dump, (local half *)bits);
        }";
    let child = on_pocl(&[], |queue, _| {
        let kernel = compile(&queue, "halves", TEXT);
        // SAFETY: it has no buffer.
        unsafe {
            queue.launch(&kernel, Grid::linear(4, 2), &[2.into()]).unwrap();
            let again = queue.capture(&kernel, Grid::linear(4, 2), &[3.into()]).unwrap();
            assert_eq!((again.dumps.len(), again.dumps[0].block), (1, 3));
            assert_eq!(again.dumps[0].lines[0].values[0], Value::F32(1365.0 / 4096.0));
        }
    });
    let expected = format!("memory of TB 2*******\n\n0.33325195 -inf \n{CLOSING}");
    child.inspect(|child| assert!(child.stdout.contains(&expected), "{}", child.stdout));
}

#[test]
fn the_example_finds_its_bug() {
    let child = on_pocl(&[], |queue, _| {
        [false, true].into_iter().for_each(|fixed| example::investigate(&queue, fixed).unwrap());
    });
    let Some(child) = child else { return };
    let words = ["240 elements of C are wrong", "has 8 for B[1][0]", "With the fix, 0 elements"];
    assert!(words.iter().all(|it| child.stdout.contains(it)), "{}", child.stdout);
}

#[test]
fn nvrtc_compiles_the_examples_and_every_form_of_fragment_for_sm_90() {
    let forms = Source::new("forms", include_str!("forms.cu"));
    let cubin = match forms.to_cubin("sm_90") {
        Err(error) if error.status() == Status::Unimplemented => {
            return skip_for_want_of(error.message());
        }
        result => result.unwrap_or_else(|error| panic!("{error}")),
    };
    let holds = |cubin: &[u8], name: &[u8]| cubin.windows(name.len()).any(|it| it == name);
    assert!(
        cubin.starts_with(b"\x7fELF")
            && holds(&cubin, b"\0vitrum_dump\0")
            && !holds(&cubin, b"vprintf")
    );

    // As under plain nvcc.
    let alone = format!("#undef VITRUM_DUMP_TO_BUFFER\n{}", include_str!("forms.cu"));
    assert!(holds(&Source::new("forms", &alone).to_cubin("sm_90").unwrap(), b"vprintf"));

    let gemm = Source::new("tiled_gemm", include_str!("../../examples/find_the_bug.cl"));
    let tensor_core = Source::new("tensor_core", include_str!("../../examples/tensor_core.cu"));
    assert!(holds(&tensor_core.to_cubin("compute_90").unwrap(), b"mma.sync"));
    for source in [gemm.clone(), gemm.option("-DFIXED"), tensor_core] {
        source.to_cubin("sm_90").unwrap_or_else(|error| panic!("{error}"));
    }
    Source::new("headers", include_str!("headers.cu"))
        .to_cubin("sm_90")
        .unwrap_or_else(|it| panic!("{it}"));
    let broken = Source::new("f", "#include \"vitrum_dump.h\"\n\nint x = oops;");
    assert_fails(broken.to_cubin("sm_90"), Status::InvalidArguments, "f(3): error");
}
