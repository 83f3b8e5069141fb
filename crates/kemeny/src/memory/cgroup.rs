//! The memory that Linux's control groups leave to this process.
//!
//! A scheduler such as Slurm sets the limit on a job, and runs each task in a group further down. So every group from
//! the process's own up to the root is read, each against what all of its members use.

use std::fs::read_to_string;
use std::path::Path;

/// Where one version of control groups keeps its figures.
struct Version {
    mount: &'static str,
    limit_file: &'static str,
    /// The line of `memory.stat` that has the resident memory. The page cache is left out, since it can be reclaimed.
    resident_key: &'static str,
}

const V1: Version =
    Version { mount: "sys/fs/cgroup/memory", limit_file: "memory.limit_in_bytes", resident_key: "total_rss" };
const V2: Version = Version { mount: "sys/fs/cgroup", limit_file: "memory.max", resident_key: "anon" };

/// The bytes that are free in the tightest group, if any has a limit. `root` is the root of the file system.
pub(super) fn free_bytes(root: &Path) -> Option<u64> {
    let memberships = read_to_string(root.join("proc/self/cgroup")).ok()?;
    let mut free = Vec::new();
    for line in memberships.lines() {
        let fields: Vec<&str> = line.splitn(3, ':').collect();
        let [_, controllers, own_group] = fields[..] else { continue };
        let version = if controllers.is_empty() {
            V2
        } else if controllers.split(',').any(|controller| controller == "memory") {
            V1
        } else {
            continue;
        };
        // A container may mount its own group as the root, and the folders below are then simply not found.
        for group in Path::new(own_group.trim_start_matches('/')).ancestors() {
            free.extend(version.free_in(&root.join(version.mount).join(group)));
        }
    }
    free.into_iter().min()
}

impl Version {
    fn free_in(&self, group: &Path) -> Option<u64> {
        // A group without a limit has the word "max" here, or no such file.
        let limit: u64 = read_to_string(group.join(self.limit_file)).ok()?.trim().parse().ok()?;
        Some(limit.saturating_sub(self.resident_in(group).unwrap_or(0)))
    }

    fn resident_in(&self, group: &Path) -> Option<u64> {
        let figures = read_to_string(group.join("memory.stat")).ok()?;
        let mut pairs = figures.lines().filter_map(|line| line.split_once(' '));
        let (_, bytes) = pairs.find(|(key, _)| *key == self.resident_key)?;
        bytes.parse().ok()
    }
}

#[cfg(test)]
mod tests {
    use super::free_bytes;

    fn free_among(files: &[(&str, &str)]) -> Option<u64> {
        let root = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let path = root.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        free_bytes(root.path())
    }

    #[test]
    fn a_job_limits_its_tasks_by_what_they_all_use() {
        let files = [
            ("proc/self/cgroup", "0::/job/step/task/inner\n"),
            ("sys/fs/cgroup/job/memory.max", "1000\n"),
            ("sys/fs/cgroup/job/memory.stat", "anon_thp 5\nanon 700\nfile 250\n"),
            ("sys/fs/cgroup/job/step/memory.max", "800\n"),
            ("sys/fs/cgroup/job/step/memory.stat", "anon 100\n"),
            ("sys/fs/cgroup/job/step/task/memory.max", "max\n"),
            ("sys/fs/cgroup/other/memory.max", "1\n"),
        ];
        assert_eq!(free_among(&files), Some(300));
    }

    #[test]
    fn version_1_follows_the_memory_controller() {
        let files = [
            ("proc/self/cgroup", "5:cpu,cpuacct:/other\n4:memory:/slurm/job\n0::/\n"),
            ("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n"),
            ("sys/fs/cgroup/memory/slurm/memory.limit_in_bytes", "5000\n"),
            ("sys/fs/cgroup/memory/slurm/job/memory.limit_in_bytes", "1000\n"),
            ("sys/fs/cgroup/memory/slurm/job/memory.stat", "rss 10\ntotal_rss 400\n"),
            ("sys/fs/cgroup/memory/other/memory.limit_in_bytes", "1\n"),
        ];
        assert_eq!(free_among(&files), Some(600));
    }

    #[test]
    fn a_container_may_mount_its_group_as_the_root() {
        let files =
            [("proc/self/cgroup", "4:memory:/docker/a1\n"), ("sys/fs/cgroup/memory/memory.limit_in_bytes", "1000\n")];
        assert_eq!(free_among(&files), Some(1000));
    }

    #[test]
    fn there_may_be_no_limit() {
        assert_eq!(free_among(&[]), None);
        assert_eq!(free_among(&[("proc/self/cgroup", "0::/\n"), ("sys/fs/cgroup/memory.max", "max\n")]), None);
    }
}
