package dev.sluice.pack;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.sluice.config.Placement;
import dev.sluice.config.Settings;
import dev.sluice.fleet.NodeRow;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Seeds 42 to 51 on the openb traces, against the results of "Beware of Fragmentation". */
@Tag("computing")
class PublishedResultsIT {
  /** Means and standard deviations: at 100% of demand, then at 130%. */
  @Tag("slow")
  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          random, default, 86.30, 0.33, 87.47, 0.32
          random, gpushare100, 78.90, 0.15, 79.44, 0.13
          random, gpuspec33, 83.87, 0.26, 86.46, 0.13
          random, multigpu50, 81.28, 0.83, 90.27, 0.44
          random, cpu250, 80.00, 0.33, 80.42, 0.29
          dot-product, default, 90.62, 0.19, 90.85, 0.20
          dot-product, gpushare100, 81.98, 0.30, 82.42, 0.31
          dot-product, gpuspec33, 79.82, 0.25, 89.14, 0.38
          dot-product, multigpu50, 94.73, 0.20, 94.85, 0.21
          dot-product, cpu250, 83.57, 0.45, 83.81, 0.46
          gpu-clustering, default, 91.65, 0.61, 91.88, 0.62
          gpu-clustering, gpushare100, 82.22, 0.51, 82.65, 0.48
          gpu-clustering, gpuspec33, 81.09, 0.22, 92.12, 0.68
          gpu-clustering, multigpu50, 95.69, 0.28, 95.81, 0.29
          gpu-clustering, cpu250, 87.75, 0.61, 87.99, 0.58
          gpu-packing, default, 91.78, 0.53, 92.00, 0.54
          gpu-packing, gpushare100, 82.13, 0.50, 82.57, 0.49
          gpu-packing, gpuspec33, 82.22, 0.39, 93.22, 0.63
          gpu-packing, multigpu50, 96.06, 0.31, 96.18, 0.31
          gpu-packing, cpu250, 88.05, 0.68, 88.28, 0.65
          best-fit, default, 92.86, 0.14, 93.08, 0.13
          best-fit, gpushare100, 84.62, 0.22, 85.01, 0.20
          best-fit, gpuspec33, 80.39, 0.27, 93.09, 0.15
          best-fit, multigpu50, 95.62, 0.18, 95.74, 0.19
          best-fit, cpu250, 91.21, 0.25, 91.45, 0.22
          fgd, default, 95.23, 0.11, 95.39, 0.08
          fgd, gpushare100, 86.64, 0.16, 86.90, 0.15
          fgd, gpuspec33, 87.84, 0.18, 94.55, 0.14
          fgd, multigpu50, 97.09, 0.11, 97.18, 0.10
          fgd, cpu250, 93.20, 0.29, 93.41, 0.28
          """)
  void aBaselineIsReproduced(
      String placement, String pods, double at100, double sd100, double at130, double sd130) {
    Summary means = means(placement, pods);
    assertThat(means.allocationAt100()).isCloseTo(at100, within(Math.max(0.3, 1.5 * sd100)));
    assertThat(means.allocationAt130()).isCloseTo(at130, within(Math.max(0.3, 1.5 * sd130)));
  }

  @ParameterizedTest
  @CsvSource({"default, 0.45", "gpushare100, 0.3", "gpuspec33, 4", "multigpu50, 0", "cpu250, 0.8"})
  void fgdPlusBeatsFgd(String pods, double gain) {
    double fgd = requireNonNull(means("fgd", pods).allocationAt100());
    assertThat(means("fgd-plus", pods).allocationAt100()).isGreaterThanOrEqualTo(fgd + gain);
  }

  private static Summary means(String placement, String list) {
    List<Pod> pods = Openb.pods(list);
    List<NodeRow> nodes = Openb.nodes();
    return Summary.of(
        placement,
        IntStream.rangeClosed(42, 51)
            .mapToObj(
                seed -> Experiment.sampled(pods, nodes, seed).run(settings(placement, seed))));
  }

  private static Placement settings(String placement, int seed) {
    return Settings.of(Map.of("placement", placement, "seed", Integer.toString(seed))).placement();
  }
}
