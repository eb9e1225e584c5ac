package dev.sluice.slurm;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.client.Gateway;
import dev.sluice.client.Requester.Verdict;
import dev.sluice.client.StatusView;
import dev.sluice.config.Limits;
import dev.sluice.schema.JobState;
import dev.sluice.schema.JobStatus;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;

final class Sbatch {
  private static final String OPTIONS =
      """
    -a --array=INDEXES  Such as 0-499%50, 1,5,9 or 0-100:10.
       --wrap=COMMAND   In place of a script.
       --parsable       Print the id alone.
    -W --wait           Wait for the end, and exit with the script's code.
       --requeue        It may be stopped and run again. The default.
       --no-requeue     It may not.
    """;

  /** The options that Slurm also takes from SBATCH_ variables. */
  private static final List<String> FROM_VARIABLES =
      List.of(
          "account",
          "array",
          "clusters",
          "constraint",
          "cpus-per-gpu",
          "error",
          "exclusive",
          "export",
          "gpus",
          "gpus-per-node",
          "gpus-per-task",
          "gres",
          "hint",
          "job-name",
          "mem",
          "mem-per-cpu",
          "mem-per-gpu",
          "no-requeue",
          "open-mode",
          "output",
          "partition",
          "qos",
          "requeue",
          "signal",
          "time",
          "wait",
          "wckey");

  private static final Map<String, String> VARIABLE_NAMES =
      Map.of("array", "ARRAY_INX", "mem", "MEM_PER_NODE", "time", "TIMELIMIT");
  private static final List<String> REFUSED_VARIABLES =
      List.of(
          "RESERVATION",
          "DISTRIBUTION",
          "GPU_BIND",
          "GPU_FREQ",
          "GRES_FLAGS",
          "INPUT",
          "MEM_BIND",
          "NETWORK",
          "OVERCOMMIT",
          "CONTAINER",
          "SPREAD_JOB",
          "NO_KILL");

  private Sbatch() {}

  static int run(Caller caller, List<String> words) throws IOException {
    Options options = new Options("sbatch", "SCRIPT [ARG...]", OPTIONS + JobRequest.OPTIONS);
    Options.Given typed = options.parse(words);
    Limits.check(
        !typed.has("wrap") || typed.words().isEmpty(),
        "Script arguments not permitted with --wrap option");
    String file = typed.words().isEmpty() ? "/dev/stdin" : typed.words().get(0);
    byte[] script;
    if (typed.has("wrap")) {
      script = ("#!/bin/sh\n\n" + typed.text("wrap", "") + "\n").getBytes(UTF_8);
    } else {
      Path path = caller.directory().resolve(file);
      Limits.check(
          Files.isReadable(path) && !Files.isDirectory(path), "Unable to open file " + file);
      try (InputStream in = file.equals("/dev/stdin") ? System.in : Files.newInputStream(path)) {
        script = in.readNBytes(Directives.MOST_SCRIPT_BYTES + 1);
      }
    }
    Options.Given given =
        JobRequest.accepted(
            caller,
            "sbatch",
            Directives.of(script, options, text -> caller.warn("sbatch", text))
                .overriddenBy(options.parse(variables(caller, options)))
                .overriddenBy(typed));
    Limits.check(typed.has("wrap") || !given.has("wrap"), "--wrap cannot stand in a script");
    String name =
        typed.has("wrap")
            ? "wrap"
            : typed.words().isEmpty() ? "sbatch" : Path.of(file).getFileName().toString();
    try (Cluster cluster = new Cluster(caller, List.of())) {
      Submitted job =
          Submitted.send(
              caller,
              cluster,
              given,
              name,
              typed.words().isEmpty() ? "" : caller.directory().resolve(file).toString(),
              script,
              typed.words().stream().skip(1).toList(),
              Map.of());
      job.warning().ifPresent(text -> caller.warn("sbatch", text));
      if (job.answer().verdict() != Verdict.UNANSWERED) {
        // Whoever learns the id may at once ask squeue for it.
        job.await(cluster.gateway(), status -> true);
      }
      caller
          .out()
          .println((given.has("parsable") ? "" : "Submitted batch job ") + job.event().getJob());
      caller.out().flush();
      if (!given.has("wait")) {
        return 0;
      }
      try (Gateway gateway = caller.gateway()) {
        return job.await(gateway, StatusView::isFinished).stream()
            .mapToInt(Sbatch::exitCode)
            .max()
            .orElseThrow();
      }
    }
  }

  private static List<String> variables(Caller caller, Options options) {
    REFUSED_VARIABLES.forEach(
        name ->
            Limits.check(
                caller.variable("SBATCH_" + name).isEmpty(),
                "Sluice does not support the variable SBATCH_" + name));
    List<String> words = new ArrayList<>();
    for (String option : FROM_VARIABLES) {
      String value =
          caller.variable(
              "SBATCH_"
                  + VARIABLE_NAMES.getOrDefault(
                      option, option.toUpperCase(Locale.ROOT).replace('-', '_')));
      if (!value.isEmpty()) {
        words.add("--" + option + (options.takesValue(option) ? "=" + value : ""));
      }
    }
    return words;
  }

  private static int exitCode(JobStatus job) {
    int code = job.getState() == JobState.FAILED ? requireNonNullElse(job.getExitCode(), 0) : 0;
    return job.getState() == JobState.SUCCEEDED ? 0 : code > 0 && code < 256 ? code : 1;
  }
}
