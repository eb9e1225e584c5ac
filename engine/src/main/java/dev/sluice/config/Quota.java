package dev.sluice.config;

import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A team's terms, in milli-GPU. The guarantees add up: {@code guaranteeMilli} is of any model, on
 * top of those by model. Every limit holds by itself.
 */
public record Quota(
    long guaranteeMilli,
    long limitMilli,
    double weight,
    Map<String, Long> guaranteeMilliByModel,
    Map<String, Long> limitMilliByModel,
    long userLimitMilli,
    String parent) {

  public static final long UNLIMITED = Long.MAX_VALUE / 4;
  public static final Quota DEFAULT = new Quota(0, UNLIMITED, 1, Map.of(), Map.of(), UNLIMITED, "");

  static final String PREFIX = "teams.";

  /** The keys of a team, for people to read. */
  static final List<Setting.Family> KEYS =
      List.of(
          new Setting.Family(
              "teams.TEAM.guarantee", "0", "GPUs of any model that the team is owed."),
          new Setting.Family(
              "teams.TEAM.guarantee.MODEL",
              "0",
              "GPUs of this model that it is owed on top of those."),
          new Setting.Family("teams.TEAM.limit", "off", "The most GPUs that it may hold; or off."),
          new Setting.Family(
              "teams.TEAM.limit.MODEL", "off", "The most GPUs of this model; or off."),
          new Setting.Family(
              "teams.TEAM.weight",
              "1",
              "Its share of what the guarantees leave, against other teams' weights."),
          new Setting.Family(
              "teams.TEAM.user-limit",
              "off",
              "The most GPUs that one of its users may hold; or off."),
          new Setting.Family(
              "teams.TEAM.parent", "", "The team that it is a part of, whose terms cover it too."));

  private static final Pattern KEY =
      Pattern.compile(
          "teams\\.(.+?)\\.(?:(weight|user-limit|parent)|(guarantee|limit)(?:\\.(.+))?)");

  /** Whether any model has terms of its own. */
  public boolean namesModels() {
    return !guaranteeMilliByModel.isEmpty() || !limitMilliByModel.isEmpty();
  }

  public boolean hasLimit() {
    return limitMilli < UNLIMITED || !limitMilliByModel.isEmpty();
  }

  /** The terms of each of its users. */
  public Quota ofUser() {
    return new Quota(0, userLimitMilli, 1, Map.of(), Map.of(), UNLIMITED, "");
  }

  /** Of all models together. */
  public long totalGuaranteeMilli() {
    long milli = guaranteeMilli;
    for (long ofModel : guaranteeMilliByModel.values()) {
      milli += ofModel;
    }
    return milli;
  }

  public boolean names(String model) {
    return guaranteeMilliByModel.containsKey(model) || limitMilliByModel.containsKey(model);
  }

  /** Reads the keys under {@code teams.}. */
  static Map<String, Quota> parse(Map<String, String> values) {
    Map<String, Quota> teams = new TreeMap<>();
    values.forEach(
        (key, text) -> {
          if (key.startsWith(PREFIX)) {
            Matcher parts = KEY.matcher(key);
            Limits.check(
                parts.matches(),
                "unknown setting '"
                    + key
                    + "'; a team has teams.NAME.guarantee, .limit, .weight, .user-limit, .parent, .guarantee.MODEL and"
                    + " .limit.MODEL");
            Quota quota = teams.getOrDefault(parts.group(1), DEFAULT);
            Setting<Quota> term =
                new Setting<>(
                    key,
                    "",
                    t ->
                        parts.group(2) != null
                            ? quota.with(parts.group(2), t)
                            : quota.with(parts.group(3), parts.group(4), t),
                    "");
            teams.put(parts.group(1), term.parse(text));
          }
        });
    List.copyOf(teams.values()).stream()
        .map(Quota::parent)
        .filter(parent -> !parent.isEmpty())
        .forEach(parent -> teams.putIfAbsent(parent, DEFAULT));
    return Collections.unmodifiableMap(teams);
  }

  /** The team and those above it. It ends before a team that would come a second time. */
  public static List<String> ancestry(Map<String, Quota> teams, String team) {
    Set<String> names = new LinkedHashSet<>(List.of(team));
    for (String next = teams.getOrDefault(team, DEFAULT).parent;
        !next.isEmpty() && names.add(next); ) {
      next = teams.getOrDefault(next, DEFAULT).parent;
    }
    return List.copyOf(names);
  }

  static void refuseCycles(Map<String, Quota> teams) {
    for (String team : teams.keySet()) {
      List<String> names = ancestry(teams, team);
      String above = teams.getOrDefault(names.get(names.size() - 1), DEFAULT).parent;
      Limits.check(
          above.isEmpty(),
          "the parents of teams form a cycle: " + String.join(", ", names) + ", " + above);
    }
  }

  private Quota with(String term, String text) {
    return new Quota(
        guaranteeMilli,
        limitMilli,
        term.equals("weight") ? Setting.number(text, 0.001, 1e6) : weight,
        guaranteeMilliByModel,
        limitMilliByModel,
        term.equals("user-limit") ? milli(text, true) : userLimitMilli,
        term.equals("parent") ? text.strip() : parent);
  }

  private static long milli(String text, boolean limit) {
    return limit && Setting.isOff(text)
        ? UNLIMITED
        : Math.round(1000 * Setting.number(text, 0, 1e9));
  }

  private Quota with(String term, @Nullable String model, String text) {
    boolean limit = term.equals("limit");
    long milli = milli(text, limit);
    if (model == null) {
      return new Quota(
          limit ? guaranteeMilli : milli,
          limit ? milli : limitMilli,
          weight,
          guaranteeMilliByModel,
          limitMilliByModel,
          userLimitMilli,
          parent);
    }
    Map<String, Long> byModel = new TreeMap<>(limit ? limitMilliByModel : guaranteeMilliByModel);
    byModel.put(model, milli);
    return new Quota(
        guaranteeMilli,
        limitMilli,
        weight,
        limit ? guaranteeMilliByModel : byModel,
        limit ? byModel : limitMilliByModel,
        userLimitMilli,
        parent);
  }
}
