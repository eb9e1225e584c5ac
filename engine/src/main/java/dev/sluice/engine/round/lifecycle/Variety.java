package dev.sluice.engine.round.lifecycle;

import dev.sluice.cluster.JobSpec;
import dev.sluice.cluster.Shape;
import dev.sluice.config.BadInputException;
import dev.sluice.config.Limits;
import dev.sluice.config.Settings;
import dev.sluice.engine.model.Pool;
import dev.sluice.engine.model.Team;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Holds one submission to the limits on what a round must look at one by one: users, and different
 * requests.
 */
final class Variety {
  /** What a job's owner chooses of all that keeps it in a bucket apart. */
  private record Kind(
      Shape shape, int workers, int priority, long timeLimitMs, String limitedGroup) {
    static Kind of(JobSpec spec) {
      return new Kind(
          spec.shape(),
          spec.workers(),
          spec.priority(),
          spec.timeLimitMs(),
          spec.groupLimit() == 0 ? "" : spec.group());
    }
  }

  private final Pool pool;
  private final Set<List<String>> newUsers = new HashSet<>();
  private final Map<List<String>, Set<Kind>> kindsByUser = new HashMap<>();
  private final Set<List<String>> counted = new HashSet<>();

  Variety(Pool pool) {
    this.pool = pool;
  }

  void add(JobSpec spec) {
    Team leaf = pool.teams().leafOf(spec);
    List<String> user = List.of(spec.team(), spec.user());
    if (leaf == null && pool.teams().areConfigured() && newUsers.add(user)) {
      Limits.check(
          pool.teams().all().size() + newUsers.size() <= pool.get(Settings.MOST_USERS),
          "the pool has jobs of as many users as its users.limit allows");
    }
    Set<Kind> kinds = kindsByUser.computeIfAbsent(user, first -> new HashSet<>());
    int most = pool.get(Settings.MOST_KINDS);
    if (leaf != null && leaf.line().size() + kinds.size() >= most && counted.add(user)) {
      leaf.line().stream()
          .map(bucket -> bucket.first().spec())
          .filter(other -> other.user().equals(spec.user()))
          .forEach(other -> kinds.add(Kind.of(other)));
    }
    // Stops and a lowered limit can leave a user over it. More of the same costs a round nothing.
    if (kinds.add(Kind.of(spec)) && kinds.size() > most) {
      throw new BadInputException(
          "its user would have more than "
              + most
              + " different requests waiting, which is the pool's kinds.limit; give jobs the same sizes and time limits");
    }
  }
}
