package dev.sluice.visit;

import dev.sluice.agent.ssh.Keys;
import dev.sluice.client.Awaiting;
import dev.sluice.client.Gateway;
import dev.sluice.client.Requester.Answer;
import dev.sluice.client.StatusView;
import dev.sluice.cluster.Launch;
import dev.sluice.config.Limits;
import dev.sluice.config.Names;
import dev.sluice.schema.Cause;
import dev.sluice.schema.JobEvent;
import dev.sluice.schema.JobEventKind;
import dev.sluice.schema.JobState;
import dev.sluice.schema.JobStatus;
import dev.sluice.schema.Outcome;
import dev.sluice.schema.WorkerPhase;
import java.io.IOException;
import java.security.KeyPair;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** A job that lasts as long as its user is there. */
public record Attendance(
    Supplier<Gateway> gateways, JobEvent submission, Answer answer, String team) {
  /** What such a job carries. */
  public static Map<String, String> labels(KeyPair key) {
    return Map.of(Launch.KEY, Keys.fingerprint(key.getPublic()), Launch.ATTENDED, "true");
  }

  /**
   * Waits for it to run, and runs the command in it. Its node ends it afterwards; on any other way
   * out, it is cancelled.
   */
  public int attend(
      KeyPair key, List<String> command, boolean wantsTerminal, Consumer<String> whyItWaits)
      throws IOException {
    Thread cancel = new Thread(this::cancel);
    Runtime.getRuntime().addShutdownHook(cancel);
    String pool = submission.getPool();
    String id = submission.getJob();
    Set<Cause> said = EnumSet.noneOf(Cause.class);
    try (Gateway gateway = gateways.get()) {
      JobStatus job =
          Awaiting.until(
                  now -> {
                    if (now.getState() == JobState.WAITING
                        && now.getCause() != Cause.NONE
                        && said.add(now.getCause())) {
                      whyItWaits.accept(now.getReason());
                    }
                    return StatusView.isFinished(now)
                        || (now.getState() == JobState.RUNNING
                            && now.getWorkers().stream()
                                .allMatch(worker -> worker.getPhase() == WorkerPhase.RUNNING));
                  },
                  gateway,
                  pool,
                  List.of(id),
                  Map.of(id, answer.journalOffset()))
              .get(0);
      Limits.check(
          !StatusView.isFinished(job),
          id + " " + Names.of(job.getState()) + ": " + job.getReason());
      try (Visit visit = Visit.to(gateway.statuses(null), pool, job, null, key)) {
        int status = visit.run(command, wantsTerminal);
        // One that was stopped would otherwise start again, with nobody there.
        if (status < 128) {
          Runtime.getRuntime().removeShutdownHook(cancel);
        }
        return status;
      }
    }
  }

  private void cancel() {
    try (Gateway gateway = gateways.get()) {
      gateway.ask(
          team,
          List.of(
              JobEvent.newBuilder()
                  .setKind(JobEventKind.END)
                  .setOutcome(Outcome.CANCELLED)
                  .setPool(submission.getPool())
                  .setJob(submission.getJob())
                  .setSender(submission.getSender())
                  .setReason("its user has gone")
                  .build()),
          Duration.ofSeconds(5));
    }
  }
}
