from sparktopics.spark.machine import machine_memory


def test_the_lowest_limit_on_any_control_group_above_the_process_counts(tmp_path):
    files = {
        "proc/self/cgroup": "4:memory:/old\n0::/job/step\n",
        "sys/fs/cgroup/job/step/memory.max": "max\n",
        "sys/fs/cgroup/job/memory.max": "900\n",
        "sys/fs/cgroup/memory/old/memory.limit_in_bytes": "1000\n",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert machine_memory(tmp_path) == 900
