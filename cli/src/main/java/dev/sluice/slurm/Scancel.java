package dev.sluice.slurm;

import dev.sluice.cluster.Launch;
import dev.sluice.config.Limits;
import dev.sluice.schema.JobEvent;
import dev.sluice.schema.JobEventKind;
import dev.sluice.schema.Outcome;
import dev.sluice.slurm.SlurmJob.State;
import dev.sluice.submit.JobOptions;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

final class Scancel {
  private static final String OPTIONS =
      """
    -u --user=NAME...       Only this user's jobs.
       --me                 Only your own.
    -n --name=NAME...       Only jobs of this name.
    -p --partition=POOL...  Only this pool's.
    -t --state=STATE...     Only those in this state.
    -s --signal=NAME        Send this to the job's tasks, and do not cancel it.
    -b --batch              Send it to the script's shell instead.
    -Q --quiet              Say nothing of jobs that have ended, as always.
    -M --clusters=NAME      all, or sluice.
    """;

  private static final Map<String, String> NAMES =
      Map.of(
          "1", "HUP", "2", "INT", "3", "QUIT", "9", "KILL", "10", "USR1", "12", "USR2", "15",
          "TERM");

  private Scancel() {}

  static int run(Caller caller, List<String> words) {
    Options.Given given = new Options("scancel", "[JOB...]", OPTIONS).parse(words);
    List<String> ids = JobNumber.ids(String.join(",", given.words()));
    Limits.check(
        !ids.isEmpty()
            || Stream.of("user", "me", "name", "partition", "state").anyMatch(given::has),
        "No job identification provided");
    Limits.check(
        ids.stream().noneMatch(id -> id.matches("[\\d_]+\\.\\w+")),
        "Sluice does not support cancelling a single step");
    String signal = signal(given.text("signal", "KILL"));
    boolean cancels = signal.equals("KILL");
    if (!cancels) {
      Launch.checkSignal("signal", signal);
    }
    Set<State> states = State.of(given, "state", "all");
    try (Cluster cluster = new Cluster(caller, ids)) {
      // A filter alone never reaches others' jobs, even for those who may.
      boolean onlyOwn = given.has("me") || (ids.isEmpty() && !given.has("user"));
      List<SlurmJob> jobs =
          cluster.jobs(ids).stream()
              .filter(
                  job ->
                      (cancels ? !job.hasEnded() : job.state() == State.RUNNING)
                          && states.contains(job.state()))
              .filter(cluster.selection(given, onlyOwn))
              // Those that wait go first, or they would start in the others' room.
              .sorted(Comparator.comparing(SlurmJob::state))
              .toList();
      return cluster.ask(
          "scancel",
          jobs,
          job ->
              cancels
                  ? JobEvent.newBuilder().setKind(JobEventKind.END).setOutcome(Outcome.CANCELLED)
                  : JobEvent.newBuilder()
                      .setKind(JobEventKind.SIGNAL)
                      .setSignal((given.has("batch") ? Launch.TO_SCRIPT : "") + signal));
    }
  }

  /** USR1, also for SIGUSR1 and 10. */
  static String signal(String text) {
    return NAMES.getOrDefault(text, JobOptions.signal(text));
  }
}
