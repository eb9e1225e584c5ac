package dev.sluice.engine.rules;

import dev.sluice.engine.model.Bucket;
import dev.sluice.engine.model.Job;
import dev.sluice.engine.model.Node;
import dev.sluice.engine.model.Outlook;
import dev.sluice.engine.model.Pool;
import dev.sluice.message.Cause;
import java.util.List;
import java.util.Optional;

/** Every rule. Where several refuse, the first of them is the reason given. */
public final class Rules {
  private static final List<Rule> RULES =
      List.of(
          new Paused(),
          new NeverFits(),
          new StoppableBorrowers(),
          new GroupLimit(),
          new KeptHeadroom(),
          new TeamLimit(),
          new MissingMembers());

  private static final List<NodeRule> NODE_RULES =
      List.of(new BookedNode(), new ReservedNode(), new AssignmentSize(), new NodeFeatures());

  private Rules() {}

  /** What keeps a waiting job from starting; empty if it lacks only room, or its turn. */
  public static Optional<Refusal> refusal(Outlook outlook, Job job) {
    return refusal(Need.options(outlook, job));
  }

  /**
   * A job is as far from starting as the best of its options, so its reason is that of the option
   * that passes the most rules.
   */
  private static Optional<Refusal> refusal(List<Need> options) {
    Optional<Refusal> mildest = Optional.empty();
    int mostPassed = -1;
    for (Need option : options) {
      int passed = 0;
      Optional<Refusal> refusal = RULES.get(0).check(option);
      while (refusal.isEmpty() && ++passed < RULES.size()) {
        refusal = RULES.get(passed).check(option);
      }
      if (passed > mostPassed) {
        mostPassed = passed;
        mildest = refusal;
      }
    }
    return mildest;
  }

  /** Whether a waiting job could not start even with nothing else in the pool, paused or not. */
  public static boolean neverFits(Outlook outlook, Job job) {
    return Need.options(outlook, job).stream()
        .allMatch(
            need ->
                RULES.stream()
                    .flatMap(rule -> rule.check(need).stream())
                    .anyMatch(refusal -> refusal.cause() == Cause.NEVER_FITS));
  }

  /** See {@link Rule#isSteadyFor}. */
  public static boolean areSteadyFor(Pool pool, Bucket bucket) {
    for (Rule rule : RULES) {
      if (!rule.isSteadyFor(pool, bucket)) {
        return false;
      }
    }
    return true;
  }

  static Optional<Refusal> refusal(Need need) {
    for (Rule rule : RULES) {
      Optional<Refusal> refusal = rule.check(need);
      if (refusal.isPresent()) {
        return refusal;
      }
    }
    return Optional.empty();
  }

  static Optional<Refusal> refusal(Need need, Node node) {
    for (NodeRule rule : NODE_RULES) {
      Optional<Refusal> refusal = rule.check(need, node);
      if (refusal.isPresent()) {
        return refusal;
      }
    }
    return Optional.empty();
  }
}
