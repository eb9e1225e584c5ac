package dev.sluice.demo;

import static java.util.stream.Collectors.joining;

import dev.sluice.client.Connection;
import dev.sluice.cluster.JobSpec;
import dev.sluice.cluster.Shape;
import dev.sluice.config.Names;
import dev.sluice.config.Settings;
import dev.sluice.fleet.Physics;
import dev.sluice.local.LocalStack;
import dev.sluice.message.JobEvent;
import dev.sluice.schema.Cause;
import dev.sluice.schema.Decision;
import dev.sluice.schema.DecisionKind;
import dev.sluice.sim.LiveFleet;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Plays a {@link Script} against a running job, and tells of each decision as it comes. */
public final class ScriptPlayer {
  private static final long REPORT_MS = 2000;

  /** With no decision for this long, something is wrong. */
  private static final long PATIENCE_MS = 90_000;

  private static final Map<DecisionKind, String> VERBS =
      Map.of(
          DecisionKind.ACCEPT,
          "arrives",
          DecisionKind.WAIT,
          "waits",
          DecisionKind.PLACE,
          "placed",
          DecisionKind.DEMOTE,
          "demoted",
          DecisionKind.PROMOTE,
          "promoted",
          DecisionKind.COMPACT,
          "compacted",
          DecisionKind.RESIZE,
          "resized",
          DecisionKind.PREEMPT,
          "preempted",
          DecisionKind.MOVE,
          "moved",
          DecisionKind.FINISH,
          "finished");

  private final Script script;
  private final Consumer<String> narrator;
  private final Map<String, Long> decisions = new TreeMap<>();
  private final Set<String> settled = new HashSet<>();
  private int joined;
  private long firstMs = -1;
  private long decided;

  public ScriptPlayer(Script script, Consumer<String> narrator) {
    this.script = script;
    this.narrator = narrator;
  }

  /** Returns the count of decisions by kind, once every job has ended or is known never to fit. */
  public Map<String, Long> play(LocalStack stack) {
    Physics physics = new Physics(Settings.RESTART_COST_MS.in(script.settings()), 0, 0);
    try (Connection kafka = new Connection(stack.deployment());
        LiveFleet fleet =
            new LiveFleet(kafka, stack.deployment().pools().get(0), physics, this::hear)) {
      fleet.plug(script.nodes(), REPORT_MS);
      runUntil(() -> joined >= script.nodes().size(), fleet, stack);
      script
          .jobs()
          .forEach(
              job -> fleet.after(job.atMs(), () -> fleet.submit((JobEvent.Submit) job.event())));
      runUntil(() -> settled.size() == script.jobs().size(), fleet, stack);
    }
    return decisions;
  }

  private void runUntil(BooleanSupplier done, LiveFleet fleet, LocalStack stack) {
    while (!done.getAsBoolean()) {
      long before = decided;
      long deadlineMs = fleet.nowMs() + PATIENCE_MS;
      fleet.runUntil(
          () -> decided > before || fleet.nowMs() > deadlineMs || stack.failure().isPresent());
      if (decided == before) {
        narrator.accept(
            "The scheduler has stopped deciding"
                + stack.failure().map(failure -> ": " + failure).orElse("."));
        return;
      }
    }
  }

  private void hear(Decision decision) {
    DecisionKind kind = decision.getKind();
    decided++;
    decisions.merge(Names.of(kind), 1L, Long::sum);
    joined += kind == DecisionKind.JOIN ? 1 : 0;
    if (kind == DecisionKind.FINISH
        || kind == DecisionKind.REJECT
        || decision.getCause() == Cause.NEVER_FITS) {
      settled.add(decision.getJob());
    }
    String verb = VERBS.get(kind);
    if (verb != null && !decision.getJob().isEmpty()) {
      firstMs = firstMs < 0 ? decision.getTimeMs() : firstMs;
      String detail =
          switch (kind) {
            case ACCEPT -> asks(decision.getJob());
            case PLACE ->
                decision.getWorkers().stream()
                    .collect(
                        Collectors.groupingBy(
                            slot -> slot.getNode(),
                            TreeMap::new,
                            Collectors.summingLong(
                                slot -> (long) slot.getMilli() * slot.getDevices().size())))
                    .entrySet()
                    .stream()
                    .map(node -> Shape.describeMilli(node.getValue()) + " on " + node.getKey())
                    .collect(joining(", "));
            default -> decision.getReason();
          };
      narrator.accept(
          String.format(
              Locale.ROOT,
              "%5.1fs  %-11s %-9s  %s",
              (decision.getTimeMs() - firstMs) / 1000.0,
              decision.getJob(),
              verb,
              detail));
    }
  }

  private String asks(String id) {
    JobSpec spec =
        script.jobs().stream()
            .map(job -> (JobEvent.Submit) job.event())
            .filter(submit -> submit.job().equals(id))
            .findFirst()
            .orElseThrow()
            .spec();
    if (spec.bag() != null) {
      return "a bag of "
          + spec.bag().items()
          + " items, fed in batches to up to "
          + spec.maxWorkers()
          + " workers";
    }
    return "asks for "
        + Shape.describeMilli((long) spec.workers() * spec.shape().leastMilli())
        + (spec.isElastic()
            ? ", and can run on " + spec.minWorkers() + " to " + spec.maxWorkers() + " workers"
            : "");
  }
}
