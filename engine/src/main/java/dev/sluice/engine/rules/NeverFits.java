package dev.sluice.engine.rules;

import dev.sluice.cluster.Host;
import dev.sluice.cluster.Shape;
import dev.sluice.engine.model.Bucket;
import dev.sluice.engine.model.Job;
import dev.sluice.engine.model.Node;
import dev.sluice.engine.model.Pool;
import dev.sluice.engine.model.Team;
import dev.sluice.message.Cause;
import dev.sluice.placement.NearestFit;
import dev.sluice.placement.WhyNot;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * A waiting job that the nodes in service and its team's limit could not hold with nothing else
 * running.
 */
final class NeverFits implements Rule {
  @Override
  public Optional<Refusal> check(Need need) {
    Bucket bucket = need.job().bucket();
    if (bucket == null || need.workers() != bucket.key().workers() || !need.isStart()) {
      return Optional.empty();
    }
    boolean fits =
        bucket.fitsWhenEmpty(
            need.model(),
            need.pool().ledger().inventory(),
            () ->
                isBelowLimit(need)
                    && fitsWhenEmpty(need, node -> AssignmentSize.fits(need, node, 0)));
    return fits
        ? Optional.empty()
        : Refusal.outright(Cause.NEVER_FITS, () -> words(need.onAnyModel()));
  }

  @Override
  public boolean isSteadyFor(Pool pool, Bucket bucket) {
    return true;
  }

  private static String words(Need need) {
    Job job = need.job();
    if (!job.spec().roles().isEmpty() && !fitsWhenEmpty(need, node -> true)) {
      return "its roles would not all fit even an empty pool"
          + (job.team().namesModels() ? ", on the terms that its team has for each model" : "");
    }
    if (!fitsWhenEmpty(need, node -> true)) {
      List<Host> hosts =
          need.pool().nodes().sorted().stream().filter(Node::isInService).map(Node::host).toList();
      return hosts.isEmpty()
          ? "no node is in service"
          : "would not fit even an empty pool: "
              + WhyNot.explain(need.shape(), need.workers(), job.spec().topology(), hosts, true)
              + (need.workers() > job.spec().minWorkers()
                  ? "; this policy starts a job at the size that it asks for, not at its minimum"
                  : "")
              + NearestFit.of(need.shape(), need.workers(), job.spec().topology(), hosts)
                  .map(nearest -> ". The nearest that would fit is " + nearest)
                  .orElse("");
    }
    if (Need.options(need.outlook(), job).stream()
        .anyMatch(option -> isBelowLimit(option) && fitsWhenEmpty(option, node -> true))) {
      return AssignmentSize.ADVICE;
    }
    for (Need option : Need.options(need.outlook(), job)) {
      Optional<Team> level = tooSmall(option);
      if (level.isPresent()) {
        return "asks for "
            + Shape.describeMilli(need.milli())
            + ", more than the limits of "
            + level.get().title()
            + " allow";
      }
    }
    return "would not fit even an empty pool on GPUs of one model; --mix-models lets it use several";
  }

  private static Optional<Team> tooSmall(Need need) {
    return need.job().team().levels().stream()
        .filter(level -> need.milli() > level.charge().limitMilli(need.model()))
        .findFirst();
  }

  private static boolean isBelowLimit(Need need) {
    return tooSmall(need).isEmpty();
  }

  private static boolean fitsWhenEmpty(Need need, Predicate<Node> also) {
    Predicate<Node> usable = node -> node.isInService() && also.test(node);
    return need.job().spec().roles().isEmpty()
        ? RoomCount.fitsIn(need, need.pool().nodes().all(), usable, node -> node.host().whenEmpty())
        : RoleFit.whenEmpty(need, usable);
  }
}
