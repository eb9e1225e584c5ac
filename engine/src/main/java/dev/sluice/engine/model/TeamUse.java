package dev.sluice.engine.model;

import dev.sluice.config.Quota;
import java.util.Map;
import java.util.TreeMap;

/** What a team has, in milli-GPU, measured against its terms. An immutable value. */
public final class TeamUse {
  /** Stands for every model that the terms do not name. */
  public static final String OTHER_MODELS = "";

  private final Quota quota;
  private final Map<String, Long> byModel;
  private final long totalMilli;

  private TeamUse(Quota quota, Map<String, Long> byModel, long totalMilli) {
    this.quota = quota;
    this.byModel = byModel;
    this.totalMilli = totalMilli;
  }

  static TeamUse none(Quota quota) {
    Map<String, Long> byModel = new TreeMap<>();
    quota.guaranteeMilliByModel().keySet().forEach(model -> byModel.put(model, 0L));
    quota.limitMilliByModel().keySet().forEach(model -> byModel.put(model, 0L));
    return new TeamUse(quota, byModel, 0);
  }

  public TeamUse plus(String model, long milli) {
    if (milli == 0) {
      return this;
    }
    Map<String, Long> changed = byModel;
    if (byModel.containsKey(model)) {
      changed = new TreeMap<>(byModel);
      changed.merge(model, milli, Long::sum);
    }
    return new TeamUse(quota, changed, totalMilli + milli);
  }

  public long totalMilli() {
    return totalMilli;
  }

  /** How much more of the model its limits allow; negative if it is past one. */
  public long headroomMilli(String model) {
    if (byModel.isEmpty()) {
      return quota.limitMilli() - totalMilli;
    }
    long ofModel =
        quota.limitMilliByModel().getOrDefault(model, Quota.UNLIMITED)
            - byModel.getOrDefault(model, 0L);
    return Math.min(quota.limitMilli() - totalMilli, ofModel);
  }

  /** The most of the model that it could ever have. */
  public long limitMilli(String model) {
    return Math.min(
        quota.limitMilli(), quota.limitMilliByModel().getOrDefault(model, Quota.UNLIMITED));
  }

  /** What it has above its guarantees. */
  public long borrowedMilli() {
    return borrowedMilliWith(OTHER_MODELS, 0);
  }

  /** What it would have above its guarantees with this much more, or less, of a model. */
  public long borrowedMilliWith(String model, long milli) {
    long uncovered = totalMilli + milli;
    if (byModel.isEmpty()) {
      return Math.max(0, uncovered - quota.guaranteeMilli());
    }
    for (Map.Entry<String, Long> guarantee : quota.guaranteeMilliByModel().entrySet()) {
      long used =
          byModel.getOrDefault(guarantee.getKey(), 0L)
              + (guarantee.getKey().equals(model) ? milli : 0);
      uncovered -= Math.min(used, guarantee.getValue());
    }
    return Math.max(0, uncovered - quota.guaranteeMilli());
  }

  /** The same, for its weight. */
  public double shareWith(String model, long milli) {
    return borrowedMilliWith(model, milli) / quota.weight();
  }

  /** The most of the model that it could have without borrowing. */
  public long guaranteeMilli(String model) {
    return quota.guaranteeMilli() + quota.guaranteeMilliByModel().getOrDefault(model, 0L);
  }

  /** How much of so much of a model it has only borrowed. */
  public long borrowedOf(String model, long milli) {
    return borrowedMilli() - borrowedMilliWith(model, -milli);
  }

  /** Whether this much more of the model would borrow nothing more. */
  public boolean isGuaranteed(String model, long milli) {
    return milli > 0 && borrowedMilliWith(model, milli) == borrowedMilli();
  }
}
