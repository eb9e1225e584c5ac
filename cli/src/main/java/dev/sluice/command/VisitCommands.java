package dev.sluice.command;

import dev.sluice.client.Gateway;
import dev.sluice.client.Requester.Answer;
import dev.sluice.client.Requester.Verdict;
import dev.sluice.config.Limits;
import dev.sluice.options.Terminal;
import dev.sluice.schema.JobEvent;
import dev.sluice.schema.JobEventKind;
import dev.sluice.schema.JobSpec;
import dev.sluice.schema.Launch;
import dev.sluice.schema.OnStop;
import dev.sluice.schema.Status;
import dev.sluice.submit.JobOptions;
import dev.sluice.submit.Requested;
import dev.sluice.visit.Attendance;
import dev.sluice.visit.OwnKey;
import dev.sluice.visit.Visit;
import java.io.IOException;
import java.security.KeyPair;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.commons.lang3.math.NumberUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code sluice shell}, {@code exec} and {@code forward}. */
final class VisitCommands {
  private VisitCommands() {}

  @Command(
      name = "shell",
      description =
          "Waits its turn, and gives you a terminal on the node, or runs a command there. The job ends when you leave.",
      abbreviateSynopsis = true,
      footerHeading = "%nExamples:%n",
      footer = {"  sluice shell --gpus 1", "  sluice shell --gpus 2 --time-limit 2h -- ipython"})
  static final class Shell implements Callable<Integer> {
    /** Keeps the room until the node hangs up. */
    private static final List<String> HOLDER =
        List.of("/bin/sh", "-c", "trap 'exit 0' HUP; while :; do sleep 86400 & wait; done");

    @Mixin JobOptions given;
    @Mixin RequestOptions request;

    @Override
    public Integer call() throws IOException {
      Requested job = given.requested(SubmitCommand.submitter(), "shell");
      JobSpec spec = job.spec();
      Limits.check(
          job.indexes().isEmpty()
              && spec.getBag() == null
              && spec.getRoles().isEmpty()
              && Math.max(spec.getWorkers(), spec.getMaxWorkers()) == 1,
          "a shell has one worker; for several nodes, use `sluice slurm srun --pty`");
      KeyPair key = OwnKey.load(System.getenv());
      Launch launch = spec.getLaunch();
      launch.setCommand(HOLDER);
      launch.setStopSignal("HUP");
      launch.getLabels().putAll(Attendance.labels(key));
      if (spec.getOnStop() == OnStop.RESUME) {
        spec.setOnStop(OnStop.START_OVER);
      }
      spec.setOnStopUnstated(false);
      spec.setMovable(false);
      JobEvent event = request.event(JobEventKind.SUBMIT, job.id()).setSpec(spec).build();
      Answer answer = request.ask(spec.getTeam(), List.of(event)).get(0);
      int status = request.explainFailures(List.of(answer));
      if (status != Terminal.OK) {
        return status;
      }
      Limits.check(
          answer.verdict() == Verdict.ACCEPTED,
          job.id() + " exists already; enter it with `sluice exec`");
      return new Attendance(request.gateway::open, event, answer, spec.getTeam())
          .attend(
              key,
              given.command(),
              true,
              reason -> request.output.warn(job.id() + " waits: " + reason));
    }
  }

  abstract static class Entering implements Callable<Integer> {
    @Parameters(index = "0", paramLabel = "JOB", description = "A running job of your own.")
    String job;

    @Option(
        names = "--pool",
        paramLabel = "NAME",
        description = "Default: the one that has the job.")
    @Nullable String pool;

    @Option(
        names = "--node",
        paramLabel = "NAME",
        description = "Default: that of its first worker.")
    @Nullable String node;

    @Mixin GatewayOptions access;

    Visit enter() throws IOException {
      try (Gateway gateway = access.open()) {
        List<Status> all = gateway.statuses(null);
        String in = pool != null ? pool : NamedJob.pool(all, gateway.pools(), job);
        return Visit.to(all, in, NamedJob.in(all, in, job), node, OwnKey.load(System.getenv()));
      }
    }
  }

  @Command(
      name = "exec",
      description =
          "Runs a command in a running job, with its devices, variables and limits, and exits as that does.",
      footerHeading = "%nExamples:%n",
      footer = {
        "  sluice exec train-7 -- nvidia-smi",
        "  sluice exec train-7 -t -- top",
        "  sluice exec train-7"
      })
  static final class Exec extends Entering {
    @Parameters(
        index = "1..*",
        paramLabel = "COMMAND",
        description = "After --. Default: a shell, with a terminal.")
    List<String> command = new ArrayList<>();

    @Option(
        names = {"-t", "--tty"},
        description = "Give the command a terminal.")
    boolean terminal;

    @Override
    public Integer call() throws IOException {
      try (Visit visit = enter()) {
        return visit.run(command, terminal || command.isEmpty());
      }
    }
  }

  @Command(
      name = "forward",
      description =
          "Makes a port of a running job's node one of this machine's loopback, until the job ends.",
      footer = "%nExample: sluice forward notebook 8888")
  static final class Forward extends Entering {
    @Parameters(
        index = "1",
        paramLabel = "[LOCAL:]PORT",
        description = "LOCAL is PORT by default; 0 takes any free one.")
    String ports;

    @Spec CommandSpec spec;

    @Override
    public Integer call() throws IOException {
      List<Integer> numbers =
          Stream.of(ports.split(":", -1)).map(text -> NumberUtils.toInt(text, -1)).toList();
      int port = numbers.get(numbers.size() - 1);
      Limits.check(
          numbers.size() <= 2
              && port > 0
              && numbers.stream().allMatch(number -> number >= 0 && number <= 65_535),
          "'" + ports + "' is not a port; write it like 8888 or 9000:8888");
      try (Visit visit = enter()) {
        String line =
            "Forwarding 127.0.0.1:%s to port %s of %s"
                .formatted(visit.line().forward(numbers.get(0), port), port, job);
        spec.commandLine().getOut().println(Terminal.plain(line));
        visit.line().awaitEnd();
        spec.commandLine()
            .getErr()
            .println("The job has ended, or the connection to its node was lost.");
        return Terminal.CHECK_FAILED;
      }
    }
  }
}
