package dev.sluice.slurm;

import dev.sluice.agent.host.Disk;
import dev.sluice.client.Awaiting;
import dev.sluice.client.Gateway;
import dev.sluice.client.Requester.Answer;
import dev.sluice.client.Requester.Verdict;
import dev.sluice.config.BadInputException;
import dev.sluice.config.Limits;
import dev.sluice.schema.JobEvent;
import dev.sluice.schema.JobEventKind;
import dev.sluice.schema.JobSpec;
import dev.sluice.schema.JobStatus;
import dev.sluice.submit.Requested;
import dev.sluice.submit.Submission;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A job that the scheduler has accepted. */
record Submitted(
    JobEvent event, Answer answer, String team, List<String> ids, Spool spool, String digest) {
  private static final int MOST_CLASHES = 50;

  /** Without a script, the job waits for its user to bring its one step. */
  static Submitted send(
      Caller caller,
      Cluster cluster,
      Options.Given given,
      String defaultName,
      String scriptFile,
      byte[] script,
      List<String> arguments,
      Map<String, String> labels)
      throws IOException {
    JobRequest request = new JobRequest(caller, cluster, given, defaultName);
    FilePattern.appends(given, false);
    Path root = Spool.root(caller);
    Spool.sweep(
        root,
        () ->
            cluster.jobs(List.of()).stream()
                .flatMap(job -> Stream.of(job.id(), job.group()))
                .collect(Collectors.toSet()));
    Description.Key key = request.geometry.tasks().size() > 1 ? Description.Key.generate() : null;
    List<String> pools = cluster.gateway().pools();
    long number =
        JobNumber.first(System.currentTimeMillis(), pools.indexOf(request.pool), pools.size());
    for (int clashes = 0; ; number += pools.size()) {
      Spool spool = Spool.claim(root, number).orElse(null);
      if (spool == null) {
        continue;
      }
      String digest =
          spool.store(
              new Description(
                  number,
                  request.name,
                  request.pool,
                  request.team(),
                  request.geometry,
                  request.array.indexes(),
                  given.values(),
                  JobVariables.exported(caller, given.text("export", "ALL")),
                  caller.directory().toString(),
                  Disk.peek(Path.of("/proc/sys/kernel/hostname")).strip(),
                  Spool.bin(root).toString(),
                  script.length > 0,
                  scriptFile,
                  arguments,
                  key),
              script);
      Submission job;
      try {
        JobSpec spec = request.spec(number, spool.command(Runner.WORKER, digest), labels);
        job =
            new Submission(
                List.of(new Requested(Long.toString(number), spec, request.array.indexes())));
      } catch (BadInputException e) {
        spool.delete();
        throw e;
      }
      JobEvent event =
          job.whole(
              JobEvent.newBuilder()
                  .setKind(JobEventKind.SUBMIT)
                  .setPool(request.pool)
                  .setJob("")
                  .setSender(caller.user())
                  .build());
      Answer answer = cluster.gateway().ask(request.team(), List.of(event), Caller.PATIENCE).get(0);
      if (answer.verdict() != Verdict.REFUSED) {
        return new Submitted(event, answer, request.team(), job.jobs(), spool, digest);
      }
      spool.delete();
      Limits.check(
          answer.reason().endsWith("choose another") && ++clashes < MOST_CLASHES,
          "Job submission failed: " + answer.reason());
    }
  }

  /** What its user should know at once. */
  Optional<String> warning() {
    return answer.verdict() == Verdict.UNANSWERED
        ? Optional.of(
            "no scheduler answered; the job is stored in Kafka, and will be decided when one runs")
        : Optional.of(answer.warning())
            .filter(text -> !text.isEmpty())
            .map(text -> "the job cannot start as things are: " + text);
  }

  /** Returns its jobs as they then are. */
  List<JobStatus> await(Gateway gateway, Predicate<JobStatus> goal) {
    return Awaiting.until(
        goal,
        gateway,
        event.getPool(),
        List.of(event.getJob()),
        ids.stream()
            .collect(Collectors.toMap(id -> id, id -> Math.max(0, answer.journalOffset()))));
  }
}
