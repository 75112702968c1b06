//! Faults of the machine: limits, older processors and load. Each ends in the right result or in a message.

use libtest_mimic::Trial;

use crate::cli::{Folder, assert_fails, printed};
use crate::tools::{ROOT, Tool};

pub fn trials() -> Vec<Trial> {
    let mut trials = trials![
        a_program_lives_within_its_limits,
        the_compiler_lives_within_its_limits,
        a_full_disk_leaves_earlier_outputs_as_they_were,
        every_output_is_the_same_under_load_and_in_any_folder,
        the_pool_of_threads_runs_each_iteration_once,
        the_pool_keeps_to_the_least_quota_of_its_control_groups,
    ];
    trials.extend(Tool::OldX86.needed_by(trials![an_older_cpu_gets_a_message]));
    trials.extend(Tool::Aarch64.needed_by(trials![an_executable_for_aarch64_is_the_same_in_any_folder]));
    trials
}

const GREEDY: &str = "fn down(n: i64) -> i64 { return if n == 0 { 0 } else { down(n - 1) * 3 % 7 + 1 }; }
fn main(bytes: i64, depth: i64) {
    var a: [bytes]u8;
    a[depth & 1] = 1;
    assert(a[0] + a[1] == 1);
    println(down(depth));
}";

fn greedy() -> Folder {
    Folder::new().with("greedy.loop", GREEDY)
}

fn a_program_lives_within_its_limits() {
    let folder = greedy();
    printed(folder.loopc("build greedy.loop"));
    assert_eq!(printed(folder.shell("ulimit -v 300000; ./greedy 150000000 1")), "1\n");
    assert_eq!(printed(folder.shell("ulimit -s 64; ./greedy 2 100003")), "1\n");
    assert_fails(&folder.shell("ulimit -v 300000; ./greedy 300000000 1"), 70, "greedy.loop:3:9: error: out of memory");
    assert_fails(&folder.shell("ulimit -v 20000; ./greedy 2 -1"), 70, "greedy.loop: error: stack overflow");
    assert_fails(&folder.shell("ulimit -f 0; ./greedy 2 1 > output"), 74, "File too large");
    assert_fails(&folder.shell("./greedy 2 1 >&-"), 74, "cannot write to standard output");
}

fn the_compiler_lives_within_its_limits() {
    let folder = greedy().with("long.loop", &format!("fn main() {{ var x = 0; {} }}", "x += x;".repeat(2_000_000)));
    for limit in ["ulimit -v 1100000", "ulimit -v 150000", "ulimit -s 128", "trap '' CHLD"] {
        let script = format!("({limit}; exec loopc run greedy.loop 2 1) && ({limit}; exec loopc build greedy.loop)");
        assert_eq!(printed(folder.shell(&script)), "1\n", "{limit}");
    }
    assert_fails(&folder.shell("ulimit -v 150000; loopc build long.loop"), 1, "error: out of memory while compiling");
    assert_fails(&folder.shell("ulimit -n 5; loopc build square.loop"), 1, "Too many open files");
    assert_fails(&folder.shell("TMPDIR=gone loopc build square.loop"), 1, "cannot make a folder in gone");
    assert_eq!(folder.names(), ["greedy", "greedy.loop", "long.loop", "square.loop"]);
}

fn a_full_disk_leaves_earlier_outputs_as_they_were() {
    let header = "/* Written by loopc. */";
    let folder = Folder::new().with("k.loop", "export fn f() {} fn main() {}").with("k", header).with("k.h", header);
    for kind in ["exe", "obj", "lib", "header", "asm"] {
        let full = folder.shell(&format!("ulimit -f 0; loopc build k.loop --emit {kind} -o k"));
        assert_fails(&full, 1, "File too large\n");
    }
    // The code can be written, and its header cannot.
    assert_fails(&folder.shell("ln -s /dev/full x.h; loopc build k.loop --emit obj -o x.o"), 1, "No space left");
    assert_eq!(folder.names(), ["k", "k.h", "k.loop", "square.loop", "x.h"]);
    assert_eq!([folder.read("k"), folder.read("k.h")], [header.as_bytes(); 2]);
}

fn every_output_is_the_same_under_load_and_in_any_folder() {
    builds_alike(&["-o exe", "--emit obj -g", "--emit lib --parallel -g", "--emit python -o module.py"]);
}

fn an_executable_for_aarch64_is_the_same_in_any_folder() {
    builds_alike(&["--target aarch64"]);
}

fn builds_alike(builds: &[&str]) {
    let source = std::fs::read_to_string(format!("{ROOT}/examples/library/kernels.loop")).unwrap();
    let folders = [(); 2].map(|()| Folder::new().with("k.loop", &source));
    let start = |folder: &Folder, options| folder.command(&format!("build k.loop {options}")).spawn().unwrap();
    let running: Vec<_> = builds.iter().flat_map(|options| folders.iter().map(move |it| start(it, options))).collect();
    running.into_iter().for_each(|mut build| assert!(build.wait().unwrap().success()));
    assert_eq!(folders[0].names(), folders[1].names());
    for name in folders[0].names() {
        assert!(folders[0].read(&name) == folders[1].read(&name), "{name} differs");
    }
}

fn the_pool_of_threads_runs_each_iteration_once() {
    let folder = Folder::new().with("test.c", &format!("#include \"{ROOT}/tests/runtime/threads.c\"\n"));
    printed(folder.shell("cc -Wall -Wextra -Werror -pthread test.c -o test && LOOPC_THREADS=4 ./test"));
}

fn the_pool_keeps_to_the_least_quota_of_its_control_groups() {
    let folder = Folder::new().with("test.c", &format!("#include \"{ROOT}/tests/runtime/cores.c\"\n"));
    printed(folder.shell("cc -Wall -Wextra -Werror -pthread test.c -o test"));
    // The quota in cores, or -1, for the files of a mock machine.
    let quota = |mounts: &str, groups: &str, limits: &[(&str, &str)]| {
        let root = tempfile::tempdir().unwrap();
        let mounts = format!("22 1 8:1 / / rw - ext4 /dev/sda1 rw\n{mounts}\n");
        for (path, text) in [("proc/self/mountinfo", &*mounts), ("proc/self/cgroup", groups)].iter().chain(limits) {
            let path = root.path().join(path);
            std::fs::create_dir_all(path.parent().unwrap()).and_then(|()| std::fs::write(path, text)).unwrap();
        }
        let shown = printed(folder.shell(&format!("./test {}", root.path().display())));
        let numbers: Vec<i64> = shown.split_whitespace().map(|number| number.parse().unwrap()).collect();
        assert!(numbers[1] >= 1 && (numbers[0] == -1 || numbers[1] <= numbers[0]), "{shown}");
        numbers[0]
    };

    let unified = "30 22 0:26 / /cg rw shared:4 - cgroup2 cgroup2 rw,nsdelegate";
    assert_eq!(quota(unified, "0::/\n", &[("cg/cpu.max", "150000 100000\n")]), 2);
    assert_eq!(quota(unified, "0::/a\n", &[("cg/a/cpu.max", "max 100000\n"), ("cg/b/cpu.max", "1 1\n")]), -1);
    for (outer, inner, least) in [("300 100", "max 100", 3), ("500 100", "400 100", 4), ("5 100", "800 100", 1)] {
        assert_eq!(quota(unified, "0::/a/b:c/d\n", &[("cg/a/cpu.max", outer), ("cg/a/b:c/d/cpu.max", inner)]), least);
    }

    let separate = "31 22 0:27 / /set rw - cgroup cgroup rw,cpuset\n32 22 0:28 / /cg rw - cgroup cgroup rw,cpu,cpuacct";
    let limits = [
        ("cg/cpu.cfs_quota_us", "-1\n"),
        ("cg/cpu.cfs_period_us", "100000\n"),
        ("cg/a/cpu.cfs_quota_us", "150000\n"),
        ("cg/a/cpu.cfs_period_us", "50000\n"),
    ];
    assert_eq!(quota(separate, "5:cpuset:/\n4:cpu,cpuacct:/a/b\n0::/\n", &limits), 3);
    assert_eq!(quota(separate, "5:cpuset:/a\n4:cpu,cpuacct:/\n", &limits), -1);

    // A container sees its own group at the mount point.
    let inside = r"32 22 0:28 /pods/x\134x2d1 /c\040g ro - cgroup cgroup rw,cpu";
    let limits = [("c g/cpu.cfs_quota_us", "100000\n"), ("c g/cpu.cfs_period_us", "100000\n")];
    assert_eq!(quota(inside, "1:cpu:/pods/x\\x2d1\n", &limits), 1);
    assert_eq!(quota(inside, "1:cpu:/pods/x\\x2d12\n", &limits), -1);
    assert_eq!(quota("cut - cgroup2\n - cgroup", "0:\n\n", &[]), -1);
}

fn an_older_cpu_gets_a_message() {
    let folder = Folder::new();
    let run = |built: &str, on: &str| {
        folder.shell(&format!("loopc build square.loop --cpu {built} && qemu-x86_64 -cpu {on} square"))
    };
    assert_eq!(printed(run("baseline", "qemu64")), "9\n");
    assert_eq!(printed(run("x86-64-v2", "Nehalem")), "9\n");
    assert_fails(&run("x86-64-v2", "qemu64"), 69, "compiled for x86-64-v2");
    assert_fails(&run("x86-64-v3", "Nehalem"), 69, "compile it with --cpu baseline");
}
