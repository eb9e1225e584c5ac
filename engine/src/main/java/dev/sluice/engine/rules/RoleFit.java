package dev.sluice.engine.rules;

import dev.sluice.cluster.JobSpec;
import dev.sluice.cluster.Shape;
import dev.sluice.cluster.Space;
import dev.sluice.engine.model.Node;
import dev.sluice.engine.model.TeamUse;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Whether a gang of several roles fits an empty pool, by the first fit of each role in turn. */
final class RoleFit {
  private Map<Node, Space> room = new LinkedHashMap<>();
  private final Map<String, Long> takenMilliByModel = new HashMap<>();

  private RoleFit() {}

  static boolean whenEmpty(Need first, Predicate<Node> usable) {
    RoleFit fit = new RoleFit();
    first.pool().nodes().sorted().stream()
        .filter(usable)
        .forEach(node -> fit.room.put(node, node.host().whenEmpty()));
    boolean fits = fit.take(first);
    for (int lane = 1; fits && lane <= first.job().spec().roles().size(); lane++) {
      fits = options(first, lane).stream().filter(fit::isWithinLimits).anyMatch(fit::take);
    }
    return fits;
  }

  /** Those that a round would give the role, once the first workers had their place. */
  private static List<Need> options(Need first, int lane) {
    JobSpec spec = first.job().spec();
    Shape shape = spec.shape(lane);
    int count = spec.roles().get(lane - 1).count();
    if (!spec.keepsToOneModel() || shape.gpus() == 0) {
      return Need.options(first.outlook(), first.job(), lane, count);
    }
    String model = first.model();
    Need any = new Need(first.outlook(), first.job(), lane, shape, model, count, first.within());
    return model.equals(TeamUse.OTHER_MODELS) ? List.of(any) : any.keptTo(model);
  }

  /** A gang on one model, and the limit on all models, are judged with the first workers. */
  private boolean isWithinLimits(Need role) {
    long milli = takenMilliByModel.getOrDefault(role.model(), 0L) + role.milli();
    return role.job().spec().keepsToOneModel()
        || role.model().equals(TeamUse.OTHER_MODELS)
        || role.job().team().levels().stream()
            .allMatch(level -> milli <= level.charge().limitMilli(role.model()));
  }

  /** All its workers, or none. */
  private boolean take(Need need) {
    Shape shape = need.shape();
    Map<Node, Space> after = new LinkedHashMap<>(room);
    int left = need.workers();
    for (Map.Entry<Node, Space> each : after.entrySet()) {
      while (left > 0
          && each.getKey().host().isSelectedBy(shape)
          && each.getValue().fit(shape) > 0) {
        each.setValue(each.getValue().minus(shape, each.getValue().bestDevices(shape)));
        left--;
      }
    }
    if (left == 0) {
      room = after;
      takenMilliByModel.merge(need.model(), (long) need.workers() * shape.leastMilli(), Long::sum);
    }
    return left == 0;
  }
}
