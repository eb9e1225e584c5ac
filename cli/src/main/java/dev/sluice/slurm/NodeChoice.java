package dev.sluice.slurm;

import dev.sluice.cluster.Shape;
import dev.sluice.cluster.constraint.Requirement;
import dev.sluice.cluster.constraint.Term;
import dev.sluice.config.Limits;
import dev.sluice.schema.DeviceStatus;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** The nodes and GPU models of a pool that a job's options allow. */
final class NodeChoice {
  final List<String> models;
  final List<Term> terms;
  private final Cluster cluster;
  private final String pool;

  NodeChoice(Cluster cluster, String pool, Options.Given given) {
    this.cluster = cluster;
    this.pool = pool;
    models = models(Geometry.gpuType(given));
    terms = terms(given);
  }

  /** A model's name as Slurm would detect it: NVIDIA A100-SXM4 is nvidia_a100-sxm4. */
  static String gpuType(String model) {
    return model.toLowerCase(Locale.ROOT).replaceAll("[\\s:,]+", "_");
  }

  List<Geometry.Size> sizes() {
    return cluster.nodes(pool).stream()
        .filter(
            node ->
                terms.isEmpty()
                    || terms.stream()
                        .anyMatch(term -> term.isMetBy(node.getName(), node.getLabels())))
        .map(
            node ->
                new Geometry.Size(
                    (int)
                        node.getDevices().stream()
                            .filter(
                                device ->
                                    Shape.ofGpus(1).withModels(models).admits(device.getModel()))
                            .count(),
                    node.getCpuMilli() / 1000,
                    node.getMemoryMib()))
        .filter(size -> models.isEmpty() || size.gpus() > 0)
        .toList();
  }

  /** Those in whose name the type stands as a word. */
  private List<String> models(String type) {
    if (type.isEmpty()) {
      return List.of();
    }
    List<String> all =
        cluster.nodes(pool).stream()
            .flatMap(node -> node.getDevices().stream())
            .map(DeviceStatus::getModel)
            .distinct()
            .sorted()
            .toList();
    UnaryOperator<String> inWords =
        text -> "_" + text.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9.]+", "_") + "_";
    List<String> found =
        all.stream().filter(model -> inWords.apply(model).contains(inWords.apply(type))).toList();
    Limits.check(
        !found.isEmpty(),
        "Invalid generic resource (gres) specification: no GPU is of the type '"
            + type
            + "'; the partition has "
            + all.stream().map(NodeChoice::gpuType).toList());
    return found;
  }

  private static List<Term> terms(Options.Given given) {
    String constraint = given.text("constraint", "");
    Limits.check(
        !StringUtils.containsAny(constraint, "[]()*"),
        "Sluice does not support brackets or counts in --constraint");
    List<Requirement> always = new ArrayList<>();
    for (String option : List.of("nodelist", "exclude")) {
      List<String> names = Hostlist.expand(given.text(option, ""));
      Limits.check(
          !given.text(option, "").contains("/"), "Sluice does not support a file in --" + option);
      if (!names.isEmpty()) {
        always.add(
            new Requirement(
                Requirement.NODE,
                option.equals("exclude") ? Requirement.Operator.NOT_IN : Requirement.Operator.IN,
                names));
      }
    }
    if (constraint.isEmpty()) {
      return always.isEmpty() ? List.of() : List.of(new Term(always));
    }
    return Stream.of(constraint.split("\\|", -1))
        .map(
            any ->
                new Term(
                    Stream.concat(
                            Term.parse(any.replace('&', ',')).requirements().stream(),
                            always.stream())
                        .toList()))
        .toList();
  }
}
