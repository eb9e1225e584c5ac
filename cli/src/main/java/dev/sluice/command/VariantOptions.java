package dev.sluice.command;

import dev.sluice.account.Figures;
import dev.sluice.config.Deployment;
import dev.sluice.config.Names;
import dev.sluice.config.Settings;
import dev.sluice.options.ConfigOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The settings of one or more simulated runs, on top of those that they start from. */
final class VariantOptions {
  private static final int SETTINGS_NAMED = 3;

  @Option(
      names = "--policy",
      paramLabel = "P",
      split = ",",
      description = "The queueing policy; several, with commas, are compared.")
  private List<String> policies = List.of();

  @Option(
      names = "--placement",
      paramLabel = "P",
      split = ",",
      description = "The placement; several are compared.")
  private List<String> placements = List.of();

  @Option(
      names = "--restart-cost",
      paramLabel = "SPAN",
      description =
          "How long a resumed or resized job holds its GPUs without progress. Default: 60s, or 0 with --ideal.")
  private @Nullable String restartCost;

  /**
   * Of a what-if. On the live topics the file is the deployment's, whose settings the history
   * already has.
   */
  List<Map<String, String>> variants(ConfigOptions config, boolean live) {
    return variants(live ? config.overrides() : config.values());
  }

  /** One set of changes for each run. {@code given} is what --config and --set say. */
  List<Map<String, String>> variants(Map<String, String> given) {
    Deployment deployment = new Deployment(given);
    Map<String, String> common =
        new TreeMap<>(deployment.settings(deployment.pools().get(0)).text());
    if (restartCost != null) {
      common.put(Settings.RESTART_COST_MS.key(), restartCost);
    }
    List<Map<String, String>> variants =
        vary(
            vary(List.of(common), Settings.POLICY.key(), policies),
            Settings.PLACEMENT.key(),
            placements);
    variants.forEach(Settings::of);
    return variants;
  }

  /** Tells the runs apart in one word or two, for programs to read. */
  String key(Figures figures) {
    return placements.size() > 1 ? figures.policy() + " " + figures.placement() : figures.policy();
  }

  /** Names a simulation by its policy, and by what else differs from the defaults. */
  String name(Map<String, String> variant) {
    return name(variant, Map.of(), true, Optional.empty());
  }

  /** Names a what-if by what differs from the history, whose settings were {@code before}. */
  String name(Map<String, String> variant, Map<String, String> before, Optional<String> nodes) {
    return name(variant, before, !policies.isEmpty(), nodes);
  }

  private String name(
      Map<String, String> variant,
      Map<String, String> before,
      boolean withPolicy,
      Optional<String> nodes) {
    List<String> changed =
        new ArrayList<>(
            variant.keySet().stream().filter(key -> differs(key, variant, before)).toList());
    List<String> parts = new ArrayList<>();
    if (changed.remove(Settings.POLICY.key()) || withPolicy) {
      parts.add(Names.of(Settings.POLICY.in(variant)));
    }
    if (changed.remove(Settings.PLACEMENT.key()) || !placements.isEmpty()) {
      parts.add("placement " + Names.of(Settings.PLACEMENT.in(variant)));
    }
    nodes.ifPresent(parts::add);
    changed.stream().limit(SETTINGS_NAMED).forEach(key -> parts.add(key + "=" + variant.get(key)));
    if (changed.size() > SETTINGS_NAMED) {
      parts.add("and " + (changed.size() - SETTINGS_NAMED) + " more");
    }
    return parts.isEmpty() ? "the same settings" : String.join(", ", parts);
  }

  /** By value, so 60s is 1m. A team's settings have no default, and are compared as text. */
  private static boolean differs(
      String key, Map<String, String> after, Map<String, String> before) {
    return Settings.all().stream()
        .filter(setting -> setting.key().equals(key))
        .findAny()
        .map(setting -> !Objects.equals(setting.in(after), setting.in(before)))
        .orElse(!Objects.equals(after.get(key), before.get(key)));
  }

  private static List<Map<String, String>> vary(
      List<Map<String, String>> variants, String key, List<String> values) {
    return values.isEmpty()
        ? variants
        : variants.stream()
            .flatMap(
                variant ->
                    values.stream()
                        .map(
                            value -> {
                              Map<String, String> changed = new TreeMap<>(variant);
                              changed.put(key, value);
                              return changed;
                            }))
            .toList();
  }
}
