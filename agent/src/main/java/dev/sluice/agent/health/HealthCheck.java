package dev.sluice.agent.health;

import static java.util.stream.Collectors.joining;

import dev.sluice.agent.device.Gpu;
import dev.sluice.agent.host.Tool;
import dev.sluice.agent.launch.WorkerKey;
import dev.sluice.config.Names;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * The site's own check of the node. Any failure keeps new work away, until a later check at an
 * interval passes. Safe to share between threads.
 */
public final class HealthCheck {
  /** When it is run. The program gets this as SLUICE_CHECK. */
  public enum When {
    INTERVAL,
    BEFORE,
    AFTER
  }

  private final List<String> command;
  private final Duration patience;
  private final Tool periodic;
  private Optional<String> problem;
  private long failures;

  /** Without a command, every check passes. */
  public HealthCheck(List<String> command, Duration patience) {
    this.command = List.copyOf(command);
    this.patience = patience;
    this.periodic = new Tool(command.isEmpty() ? "" : command.get(0), patience);
    this.problem = command.stream().findAny().map(any -> "the first health check has yet to end");
  }

  public synchronized Optional<String> problem() {
    return problem;
  }

  /** Blocks until the program has answered. */
  public void atInterval() {
    long before;
    synchronized (this) {
      before = failures;
    }
    if (command.isEmpty() || run(periodic, When.INTERVAL, Map.of()).isEmpty()) {
      synchronized (this) {
        // A pass says nothing of what failed while it ran.
        problem = failures == before ? Optional.empty() : problem;
      }
    }
  }

  /** Completes with why it failed, if it did, and by then that is the node's problem. */
  public CompletableFuture<Optional<String>> around(
      When when, WorkerKey key, List<String> devices) {
    if (command.isEmpty()) {
      return CompletableFuture.completedFuture(Optional.empty());
    }
    Map<String, String> facts =
        Map.of(
            "SLUICE_JOB",
            key.job(),
            "SLUICE_ATTEMPT",
            Long.toString(key.attempt()),
            "SLUICE_DEVICES",
            devices.stream().map(Gpu::cudaName).collect(joining(",")));
    return CompletableFuture.supplyAsync(
        () -> run(new Tool(command.get(0), patience), when, facts),
        task -> Tool.inBackground("health check", task));
  }

  private Optional<String> run(Tool tool, When when, Map<String, String> facts) {
    Map<String, String> variables = new HashMap<>(facts);
    variables.put("SLUICE_CHECK", Names.of(when));
    String cause;
    try {
      Tool.Answer answer = tool.ask(variables, command.subList(1, command.size()));
      if (answer.status() == 0) {
        return Optional.empty();
      }
      cause =
          answer.text().strip().lines().reduce((a, b) -> b).orElse("exit code " + answer.status());
    } catch (IOException e) {
      cause = String.valueOf(e.getMessage());
    }
    String moment = when == When.INTERVAL ? "" : " " + Names.of(when) + " a worker";
    synchronized (this) {
      failures++;
      problem = Optional.of("the health check failed" + moment + ": " + cause);
      return problem;
    }
  }
}
