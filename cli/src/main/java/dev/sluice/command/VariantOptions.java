package dev.sluice.command;

import dev.sluice.account.Figures;
import dev.sluice.config.Deployment;
import dev.sluice.config.Settings;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The settings of one or more simulated runs, on top of those that they start from. */
final class VariantOptions {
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

  /** One set of changes for each run. {@code given} is what --config and --set say. */
  List<Map<String, String>> variants(Map<String, String> given) {
    Map<String, String> common =
        new TreeMap<>(new Deployment(given).settings(new Deployment(given).pools().get(0)).text());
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

  /** Names a run by whatever varies. */
  String name(Figures figures) {
    return placements.size() > 1 ? figures.policy() + " " + figures.placement() : figures.policy();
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
