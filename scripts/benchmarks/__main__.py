"""The command line of scripts/benchmark."""

import typer

from benchmarks import comparison, crashes, nights, papers, paths, scale, stages

app = typer.Typer(help="Run nothing else meanwhile, and quote ratios.", no_args_is_help=True, add_completion=False)
app.command("peers")(comparison.compare_with_peers)
app.command("paths")(paths.time_paths)
app.command("size")(scale.time_corpus_sizes)
app.command("topics")(scale.time_topic_counts)
app.command("cores")(scale.time_core_counts)
app.command("traffic")(scale.measure_driver_traffic)
app.command("strays")(stages.compare_strays)
app.command("clusters")(stages.compare_clusters)
app.command("languages")(stages.mix_languages)
app.command("night")(nights.time_night)
app.command("ids")(nights.follow_ids)
app.command("kills")(crashes.kill_runs)
app.command("papers")(papers.repeat_papers)
app(prog_name="scripts/benchmark")
