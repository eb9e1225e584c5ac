package dev.sluice.placement;

import static dev.sluice.placement.Vectors.ints;
import static dev.sluice.placement.Vectors.list;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sluice.cluster.Capacity;
import dev.sluice.cluster.Host;
import dev.sluice.cluster.Shape;
import dev.sluice.cluster.Space;
import dev.sluice.cluster.Topology;
import dev.sluice.config.Names;
import dev.sluice.config.Placement;
import dev.sluice.config.Settings;
import dev.sluice.placement.fragmentation.Demand;
import dev.sluice.placement.fragmentation.Descheduling;
import dev.sluice.placement.fragmentation.Fragmentation;
import dev.sluice.placement.fragmentation.PodType;
import dev.sluice.placement.fragmentation.Tenant;
import dev.sluice.placement.fragmentation.TypicalPods;
import dev.sluice.placement.score.Admission;
import dev.sluice.placement.score.BestFit;
import dev.sluice.placement.score.Census;
import dev.sluice.placement.score.Chooser;
import dev.sluice.placement.score.Devices;
import dev.sluice.placement.score.DotProduct;
import dev.sluice.placement.score.Fgd;
import dev.sluice.placement.score.GpuClustering;
import dev.sluice.placement.score.GpuPacking;
import dev.sluice.placement.score.Piece;
import dev.sluice.placement.score.Scorer;
import dev.sluice.placement.score.ScoringChooser;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.data.Offset;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Every case but the replays, which need traces and the command line's readers. */
class PlacementVectorsTest {
  private static final Offset<Double> EXACT = within(1e-9);

  @TestFactory
  Stream<DynamicTest> vectors() throws IOException {
    return Vectors.read().stream()
        .filter(vector -> !vector.path("kind").asText().equals("replay"))
        .map(vector -> DynamicTest.dynamicTest(vector.path("id").asText(), () -> check(vector)));
  }

  private static void check(JsonNode vector) {
    JsonNode expect = vector.path("expect");
    switch (vector.path("kind").asText()) {
      case "score" -> score(vector, expect);
      case "cluster" -> cluster(vector, expect);
      case "typical" -> typical(vector, expect);
      case "victim" -> victim(vector, expect);
      case "admission" -> admission(vector, expect);
      default -> throw new AssertionError("unknown kind " + vector.path("kind"));
    }
  }

  private static void score(JsonNode vector, JsonNode expect) {
    Host host = Vectors.host(vector.path("node"));
    Space space = host.space();
    Shape shape = Vectors.shape(vector.path("pod"));
    Fragmentation measure = new Fragmentation(Vectors.typical(vector.path("typical")));
    assertThat(measure.of(space)).isCloseTo(expect.path("frag").asDouble(), EXACT);
    assertThat(measure.parts(space))
        .containsExactly(
            expect.path("fragParts").valueStream().mapToDouble(JsonNode::asDouble).toArray(),
            EXACT);
    assertThat(host.fit(shape) > 0).isEqualTo(expect.path("feasible").asBoolean());
    if (host.fit(shape) == 0) {
      return;
    }
    Census census = Census.of(List.of(host));
    for (String name : List.of("bestFit", "packing", "clustering")) {
      assertThat(scorer(name, census, measure).rate(space).score(shape))
          .as(name)
          .isEqualTo(expect.path(name).asLong());
    }
    assertThat(space.bestDevices(shape)).isEqualTo(ints(expect.path("deviceBest")));
    assertThat(shape.isShare() ? Devices.emptiest(shape, space) : space.bestDevices(shape))
        .isEqualTo(ints(expect.path("deviceWorst")));
    for (Placement.DotMethod method : Placement.DotMethod.values()) {
      for (Placement.DotNorm norm : Placement.DotNorm.values()) {
        JsonNode expected = expect.path("dot").required(Names.of(method) + "/" + Names.of(norm));
        Scorer dot = new DotProduct(census, method, norm);
        assertThat(dot.rate(space).score(shape)).isEqualTo(expected.path("score").asLong());
        if (method != Placement.DotMethod.MERGE) {
          assertThat(dot.devices(shape, space)).isEqualTo(ints(expected.path("devices")));
        }
      }
    }
    JsonNode fgd = expect.path("fgd");
    assertThat(new Fgd(measure).rate(space).score(shape)).isEqualTo(fgd.path("score").asLong());
    assertThat(new Fgd(measure).devices(shape, space)).isEqualTo(ints(fgd.path("devices")));
    for (int i = 0; i < fgd.path("fragAfter").size(); i++) {
      JsonNode after = fgd.path("fragAfter").path(i);
      assertThat(after.isNull()).isEqualTo(shape.isShare() && space.fitOn(shape, i) == 0);
      if (!after.isNull()) {
        assertThat(measure.gauge(space).after(shape, shape.isShare() ? i : -1))
            .isCloseTo(after.asDouble(), EXACT);
      }
    }
  }

  private static void cluster(JsonNode vector, JsonNode expect) {
    Capacity capacity = Clusters.capacity(list(vector.path("nodes"), Vectors::host));
    Shape shape = Vectors.shape(vector.path("pod"));
    Fragmentation measure = new Fragmentation(Vectors.typical(vector.path("typical")));
    List<Host> feasible = capacity.hosts().stream().filter(host -> host.fit(shape) > 0).toList();
    assertThat(feasible).map(Host::name).isEqualTo(list(expect.path("feasible"), JsonNode::asText));
    for (String name : List.of("fgd", "bestFit", "packing", "clustering", "dot")) {
      Chooser chooser = new ScoringChooser(capacity, () -> capacity, c -> scorer(name, c, measure));
      List<Fit> fits =
          new GreedyPlacer(capacity, chooser, Settings.DEFAULTS.placement())
              .place(Clusters.one(shape));
      JsonNode expected = expect.path(name);
      assertThat(fits).hasSize(expected.isObject() ? 1 : 0);
      for (Fit fit : fits) {
        int[] scores =
            feasible.stream()
                .mapToInt(host -> (int) chooser.score(new Piece(shape, 1), host, 0))
                .toArray();
        assertThat(name.equals("bestFit") ? rescaled(scores) : scores)
            .as(name)
            .isEqualTo(ints(expected.path("scores")));
        assertThat(fit.host().name()).as(name).isEqualTo(expected.path("node").asText());
        assertThat(fit.devices()).as(name).isEqualTo(ints(expected.path("devices")));
      }
    }
  }

  /** The reference stretches these scores to 0..100, which changes no choice. */
  private static int[] rescaled(int[] scores) {
    int least = IntStream.of(scores).min().orElseThrow();
    int range = IntStream.of(scores).max().orElseThrow() - least;
    return IntStream.of(scores).map(score -> (score - least) * 100 / Math.max(1, range)).toArray();
  }

  private static Scorer scorer(String name, Census census, Fragmentation measure) {
    return switch (name) {
      case "fgd" -> new Fgd(measure);
      case "bestFit" -> new BestFit(census);
      case "packing" -> new GpuPacking();
      case "clustering" -> new GpuClustering(census);
      default -> new DotProduct(census, Placement.DotMethod.MERGE, Placement.DotNorm.MAX);
    };
  }

  private static void typical(JsonNode vector, JsonNode expect) {
    List<PodType> pods = new ArrayList<>();
    for (JsonNode pod : vector.path("pods")) {
      PodType type = new PodType(Vectors.shape(pod), pod.path("models").asText());
      pods.addAll(Collections.nCopies(pod.path("count").asInt(), type));
    }
    JsonNode config = vector.path("config");
    TypicalPods rule =
        new TypicalPods(
            config.path("includeCpuPods").asBoolean(),
            config.path("threshold").asInt(),
            config.path("step").asInt(),
            config.path("gpuWeight").asDouble());
    assertThat(rule.select(rule.rank(pods)))
        .zipSatisfy(
            Vectors.typical(expect.path("typical")),
            (actual, expected) -> {
              assertThat(actual.shape()).isEqualTo(expected.shape());
              assertThat(actual.weight()).isCloseTo(expected.weight(), EXACT);
            });
  }

  private record Running(JsonNode pod) implements Tenant {
    @Override
    public Shape shape() {
      return Vectors.shape(pod);
    }

    @Override
    public int[] devices() {
      return ints(pod.path("devices"));
    }
  }

  private static void victim(JsonNode vector, JsonNode expect) {
    Space space = Vectors.host(vector.path("node")).space();
    List<Running> running = list(vector.path("running"), Running::new);
    Fragmentation measure = new Fragmentation(Vectors.typical(vector.path("typical")));
    assertThat(Descheduling.fragVictim(measure, space, running))
        .isEqualTo(expect.path("frag").asInt(-1));
    assertThat(Descheduling.cosineVictim(space, running))
        .isEqualTo(expect.path("cosine").asInt(-1));
  }

  /** A pod's containers are workers of several shapes, held to one node. */
  private static void admission(JsonNode vector, JsonNode expect) {
    JsonNode containers = vector.path("containers");
    List<Shape> shapes =
        list(containers, c -> Vectors.container(c.path("cores").asInt(), c.path("mem").asInt()));
    boolean gpuPod = Vectors.container(sum(containers, "cores"), sum(containers, "mem")).gpus() > 0;
    assertThat(gpuPod).isEqualTo(expect.path("gpuPod").asBoolean());
    Capacity capacity = Clusters.capacity(list(vector.path("nodes"), Vectors::admissionHost));
    Placer placer = Placers.create(Clusters.placement("admission"), capacity, new Demand());
    Predicate<Host> takesAll =
        host -> gpuPod && host.space().devices() > 0 && serve(shapes, host).size() == shapes.size();
    List<Fit> fits =
        placer.place(new Request(shapes.get(0), 1, Topology.PACKED, List.of(), takesAll, 0));
    assertThat(fits).hasSize(expect.path("node").isNull() ? 0 : 1);
    for (Fit fit : fits) {
      assertThat(fit.host().name()).isEqualTo(expect.path("node").asText());
      assertThat(fit.devices()).isEqualTo(ints(expect.path("devices").path(0)));
      assertThat(serve(shapes, fit.host()))
          .containsExactlyElementsOf(list(expect.path("devices"), Vectors::ints));
    }
  }

  /** The devices of each container, up to the first that does not fit. */
  private static List<int[]> serve(List<Shape> containers, Host host) {
    List<int[]> served = new ArrayList<>();
    Space space = host.space();
    for (Shape shape : containers) {
      if (space.fit(shape) == 0) {
        break;
      }
      int[] devices = new Admission().devices(shape, space);
      served.add(devices);
      space = space.minus(shape, devices);
    }
    return served;
  }

  private static int sum(JsonNode containers, String field) {
    return containers.valueStream().mapToInt(container -> container.path(field).asInt()).sum();
  }
}
