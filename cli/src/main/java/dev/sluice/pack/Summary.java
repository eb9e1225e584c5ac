package dev.sluice.pack;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.OptionalDouble;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** One placement's figures, as means over its runs. */
public final class Summary {
  private static final String ROW = "%-15s %14s %14s %8s %10s %10s";
  public static final String HEADER =
      ROW.formatted("Placement", "At 100%", "At 130%", "Final", "Unplaced", "Pods/s");

  private record Run(
      OptionalDouble at100,
      OptionalDouble at130,
      double allocation,
      double demand,
      double pods,
      double unplaced,
      double podsPerSecond) {}

  private final String placement;
  private final List<Run> runs = new ArrayList<>();

  public Summary(String placement) {
    this.placement = placement;
  }

  public void add(Packing packing) {
    runs.add(
        new Run(
            packing.allocationAt(100),
            packing.allocationAt(130),
            packing.finalAllocation(),
            packing.finalDemand(),
            packing.outcomes().size(),
            (double) packing.unplaced(),
            packing.podsPerSecond()));
  }

  public ObjectNode json() {
    return JsonNodeFactory.instance
        .objectNode()
        .put("placement", placement)
        .put("seeds", runs.size())
        .put("allocation_at_100", rounded(mean(values(Run::at100))))
        .put("allocation_at_130", rounded(mean(values(Run::at130))))
        .put("allocation_at_100_sd", rounded(deviation(values(Run::at100))))
        .put("allocation_at_130_sd", rounded(deviation(values(Run::at130))))
        .put("final_allocation", rounded(meanOf(Run::allocation)))
        .put("final_demand", rounded(meanOf(Run::demand)))
        .put("pods", Math.round(meanOf(Run::pods)))
        .put("unplaced", Math.round(meanOf(Run::unplaced)))
        .put("placements_per_s", Math.round(meanOf(Run::podsPerSecond)));
  }

  public String row() {
    return ROW.formatted(
        placement,
        cell(values(Run::at100)),
        cell(values(Run::at130)),
        twoPlaces(meanOf(Run::allocation)),
        Math.round(meanOf(Run::unplaced)),
        Math.round(meanOf(Run::podsPerSecond)));
  }

  private double[] values(Function<Run, OptionalDouble> figure) {
    return runs.stream().flatMapToDouble(run -> figure.apply(run).stream()).toArray();
  }

  private double meanOf(ToDoubleFunction<Run> figure) {
    return mean(runs.stream().mapToDouble(figure).toArray());
  }

  private static double mean(double[] values) {
    return Arrays.stream(values).average().orElse(Double.NaN);
  }

  /** The sample standard deviation; NaN for fewer than two values. */
  private static double deviation(double[] values) {
    double mean = mean(values);
    double squares = Arrays.stream(values).map(value -> (value - mean) * (value - mean)).sum();
    return values.length < 2 ? Double.NaN : Math.sqrt(squares / (values.length - 1));
  }

  private static @Nullable Double rounded(double value) {
    return Double.isNaN(value) ? null : Math.round(value * 1e4) / 1e4;
  }

  private static String cell(double[] values) {
    if (values.length == 0) {
      return "not reached";
    }
    return twoPlaces(mean(values))
        + (values.length > 1 ? " (" + twoPlaces(deviation(values)) + ")" : "");
  }

  private static String twoPlaces(double value) {
    return String.format(Locale.ROOT, "%.2f", value);
  }
}
