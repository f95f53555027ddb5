//! A checkpoint that reaches another clone by a commit, without `push` and `pull`.

use crate::carrying::two_clones;
use crate::sandbox::*;

#[test]
fn a_shared_file_tells_of_unpushed_and_uncommitted_work() {
    let (laptop, desk) = two_clones();
    laptop.commit();
    laptop.write("src/retry.py", "new");
    laptop.run("save --format handoff --goal Retry --file src/retry.py").says("1 unpushed commit");
    laptop.run("save other --format session --goal Other").never_says("unpushed");
    laptop.git("add HANDOFF.md");
    laptop.git("commit -qm handoff");
    laptop.git("push -q");
    desk.git("pull -q");
    desk.run("resume").says("never committed, as far as this clone knows: src/retry.py").never_says("correct the path");
    desk.run("check").says("never committed");
}

#[test]
fn a_merge_conflict_in_the_stamp_alone_is_fixed() {
    for format in ["handoff", "context", "gsd"] {
        let (laptop, desk) = two_clones();
        let saved = laptop
            .run(&format!("save retry --format {format} --goal Retry --state Half --next One --decision First --json"))
            .json();
        let path = saved["path"].as_str().unwrap().strip_prefix(&format!("{}/", laptop.root.display())).unwrap();
        laptop.commit();
        laptop.git("push -q");
        desk.git("pull -q");
        desk.run("save retry --next Two");
        std::thread::sleep(std::time::Duration::from_millis(1100));
        laptop.write("a", "changed");
        laptop.run("save retry --decision Second");
        let later = laptop.read(path).lines().find(|line| line.contains("saved")).unwrap().to_owned();
        laptop.commit();
        laptop.git("push -q");
        desk.commit();
        finish(&mut desk.git_command("-c merge.conflictStyle=diff3 pull --no-rebase"), "").exits(1);
        let conflicted = desk.read(path);
        desk.run("check --fix").exits(0);
        let fixed = desk.read(path);
        assert!(
            ["Two", "Second", &later].iter().all(|text| fixed.contains(text)) && !fixed.contains("====="),
            "{fixed}"
        );

        desk.write(
            path,
            conflicted.replacen("=======", "The desk's own words\n=======", 1).replacen(
                "|||||||",
                "Its words\n|||||||",
                1,
            ),
        );
        desk.run("check --fix").exits(1).says("merge-conflict");
        assert!(desk.read(path).contains("Its words"));
    }
}

#[test]
fn of_many_uncommitted_files_the_first_twenty_are_named() {
    let (laptop, desk) = two_clones();
    (10..40).for_each(|number| laptop.write(&format!("{number}.py"), "new"));
    laptop.run("save --format handoff --goal Retry").exits(0);
    laptop.git("add HANDOFF.md");
    laptop.git("commit -qm handoff");
    laptop.git("push -q");
    desk.git("pull -q");
    desk.run("resume").says("30 uncommitted files").says("knows: 10.py, ").says("29.py").never_says("30.py");
}
