package dev.sluice.command;

import static java.util.Objects.requireNonNull;

import dev.sluice.client.Awaiting;
import dev.sluice.client.Connection;
import dev.sluice.client.Gateway;
import dev.sluice.client.JobDetails;
import dev.sluice.client.Requester.Answer;
import dev.sluice.client.Requester.Verdict;
import dev.sluice.client.StatusView;
import dev.sluice.config.BadInputException;
import dev.sluice.config.Limits;
import dev.sluice.config.Names;
import dev.sluice.options.Terminal;
import dev.sluice.schema.JobEventKind;
import dev.sluice.schema.JobState;
import dev.sluice.schema.JobStatus;
import dev.sluice.schema.Launch;
import dev.sluice.slurm.Directives;
import dev.sluice.submit.JobDescription;
import dev.sluice.submit.JobOptions;
import dev.sluice.submit.JobYaml;
import dev.sluice.submit.Likeness;
import dev.sluice.submit.Submission;
import dev.sluice.submit.Submitter;
import dev.sluice.visit.OwnKey;
import dev.sluice.wire.Wire;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.Spec;

/** {@code sluice submit}. */
@Command(
    name = "submit",
    description = "Submits a job or an array of jobs, and prints its id once it is accepted.",
    abbreviateSynopsis = true,
    footerHeading = "%nExamples:%n",
    footer = {
      "  sluice submit --workers 2 --gpus 8 --time-limit 12h -- python train.py",
      "  sluice submit --gpus 0.25 --wait -- ./evaluate.sh",
      "  sluice submit --id sweep --array 0-499%%50 -- python fit.py --seed {index}",
      "  sluice submit --items 1000000 --batch-size 500 --max-workers 16 -- ./embed",
      "  sluice submit --after sweep --secret HF_TOKEN --follow -- python evaluate.py",
      "  sluice submit --like train-7 --gpus 4",
      "  sluice submit -f job.yaml --priority 5"
    })
final class SubmitCommand implements Callable<Integer> {
  private record Submitted(
      String id,
      List<String> ids,
      List<Answer> answers,
      List<Map<String, @Nullable Object>> finished) {}

  @Option(
      names = {"-f", "--file"},
      paramLabel = "FILE",
      description =
          "One job or several in YAML, accepted or refused together. Its keys are `command` and the options that describe a job; those given here win.")
  @Nullable Path file;

  @Option(
      names = "--wait",
      description =
          "Wait for the end, and exit with the job's exit code, or 1 if it failed without one. For an array, with that of the first job that did not succeed.")
  boolean wait;

  @Option(
      names = "--follow",
      description = "Print the output as it comes, and exit as --wait does.")
  boolean follow;

  @Option(
      names = "--like",
      paramLabel = "JOB",
      description =
          "A new job like this one, without its group and what it waited for. Options given here win.")
  @Nullable String like;

  @Option(
      names = "--ssh",
      description =
          "Let `sluice exec` and `forward` in from this machine, if the nodes do not share its home directory.")
  boolean ssh;

  @Mixin JobOptions given;
  @Mixin RequestOptions request;
  @Spec CommandSpec spec;

  @Override
  public Integer call() throws IOException {
    Output output = request.output;
    Limits.check(
        !follow || !output.isJson(),
        "--follow prints the job's own output, so it cannot go with --json");
    Submission submission = submission();
    List<Launch> launches =
        submission.parts().stream().map(part -> part.spec().getLaunch()).toList();
    if (ssh) {
      String fingerprint = OwnKey.fingerprint(System.getenv());
      launches.forEach(launch -> admit(fingerprint, launch));
    }
    launches.forEach(this::warnOfDirectives);
    List<String> names = submission.names();
    List<Answer> answers =
        request.ask(
            submission.team(), submission.events(request.event(JobEventKind.SUBMIT, "").build()));
    if (!output.isJson()
        && answers.stream().anyMatch(answer -> answer.verdict() != Verdict.REFUSED)) {
      names.stream().map(Terminal::plain).forEach((follow ? output.err() : output.out())::println);
    }
    RequestOptions.describe(answers, Set.of(Verdict.IGNORED), output.err());
    int status = request.explainFailures(answers);
    List<JobStatus> ends =
        (wait || follow) && status == Terminal.OK ? awaitEnds(submission, answers) : List.of();
    output.print(
        new Submitted(names.get(0), names, answers, ends.stream().map(Output::fields).toList()),
        out -> {});
    List<JobStatus> failed =
        ends.stream().filter(end -> end.getState() != JobState.SUCCEEDED).toList();
    failed.forEach(
        end ->
            output
                .err()
                .println(
                    Terminal.plain(
                        end.getId() + " " + Names.of(end.getState()) + ": " + end.getReason())));
    return failed.isEmpty() ? status : exitStatus(failed.get(0));
  }

  Submission submission() throws IOException {
    Limits.check(file == null || like == null, "give --file or --like, not both");
    Submitter submitter = submitter();
    if (file == null && like == null) {
      return new Submission(List.of(given.requested(submitter)));
    }
    List<JobDescription> jobs =
        file != null ? JobYaml.read(file) : List.of(earlier(requireNonNull(like)));
    ParseResult typed = spec.commandLine().getParseResult();
    try {
      return Submission.of(
          jobs.stream().map(job -> job.overriddenBy(typed, given.command())).toList(), submitter);
    } catch (BadInputException e) {
      throw file == null ? e : new BadInputException(file + ": " + e.getMessage(), e);
    }
  }

  static Submitter submitter() {
    return new Submitter(
        RequestOptions.userName(),
        Objects.requireNonNullElse(System.getenv("SLUICE_TEAM"), ""),
        Path.of("").toAbsolutePath().toString(),
        System.currentTimeMillis());
  }

  private static void admit(String fingerprint, Launch launch) {
    Map<String, String> labels = new TreeMap<>(launch.getLabels());
    labels.put(dev.sluice.cluster.Launch.KEY, fingerprint);
    launch.setLabels(labels);
  }

  private void warnOfDirectives(Launch launch) {
    String warning =
        "warning: %1$s has #SBATCH lines, which `sluice submit` does not read. To have them count, run `sluice slurm sbatch %1$s`.";
    Directives.scriptAmong(launch.getCommand(), launch.getDirectory())
        .ifPresent(
            script -> request.output.err().println(Terminal.plain(warning.formatted(script))));
  }

  private JobDescription earlier(String id) {
    try (Gateway gateway = request.gateway.open()) {
      JobDetails details =
          gateway.details(request.pool(), NamedJob.in(gateway.statuses(id), request.pool(), id));
      if (details.spec() == null) {
        throw new BadInputException(
            "what " + id + " asked for cannot be read: " + details.withheld());
      }
      return Likeness.of(Wire.JOB_SPEC.fromAvro(details.spec()));
    }
  }

  private List<JobStatus> awaitEnds(Submission submission, List<Answer> answers) {
    List<String> jobs = submission.jobs();
    Map<String, Long> since = new HashMap<>();
    for (int i = 0; i < jobs.size(); i++) {
      Answer answer = answers.get(answers.size() == 1 ? 0 : i);
      // A submission that was ignored repeats a job whose status may be older than the answer.
      since.put(jobs.get(i), answer.verdict() == Verdict.ACCEPTED ? answer.journalOffset() : 0);
    }
    String pool = request.pool();
    try (Gateway gateway = request.gateway.open()) {
      if (!follow) {
        return Awaiting.until(StatusView::isFinished, gateway, pool, submission.names(), since);
      }
      List<JobStatus> shown = Awaiting.until(job -> true, gateway, pool, submission.names(), since);
      // Ends are watched meanwhile: the first of a large array are forgotten before the last has
      // printed.
      var ends =
          CompletableFuture.supplyAsync(
              () -> {
                try (Gateway own = request.gateway.open()) {
                  return Awaiting.until(
                      StatusView::isFinished, own, pool, submission.names(), since);
                }
              });
      var printer =
          new LogPrinter(
              spec.commandLine(),
              chunk -> true,
              shown.size() > 1,
              shown.stream().anyMatch(LogPrinter::hasSeveralWorkers));
      gateway.logs(pool, submission.names(), true, printer);
      printer.flush();
      return printer.isOpen() ? Connection.get(ends) : List.of();
    }
  }

  private static int exitStatus(JobStatus end) {
    Integer code = end.getExitCode();
    return end.getState() == JobState.FAILED && code != null && code > 0 && code < 256
        ? code
        : Terminal.CHECK_FAILED;
  }
}
