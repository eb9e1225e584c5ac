package dev.sluice.submit;

import dev.sluice.config.Limits;
import dev.sluice.config.Spans;
import dev.sluice.schema.BagSpec;
import dev.sluice.schema.Calculator;
import dev.sluice.schema.Feed;
import dev.sluice.schema.Lane;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that make a job a work bag. */
final class BagOptions {
  @Option(
      names = "--items",
      paramLabel = "N",
      description = "Makes it a work bag of this many items, fed to its workers in batches.")
  @Nullable Long items;

  @Option(
      names = "--lane",
      paramLabel = "KEY=VALUE,...",
      description =
          "A further shape of worker for a bag, such as gpus=0,cpus=8,max-workers=4,batch-size=10.")
  List<String> lanes = new ArrayList<>();

  @Option(
      names = "--calculator",
      paramLabel = "NAME",
      description =
          "Which worker gets a batch: earliest-finish (the default), priority or free-fraction.")
  String calculator = "earliest-finish";

  @Option(
      names = "--batch-attempts",
      paramLabel = "N",
      description = "How often a batch may fail. Default: 3.")
  int batchAttempts = 3;

  @Option(
      names = "--batch-timeout",
      paramLabel = "SPAN",
      description = "How long a batch may take. Default: no limit.")
  String batchTimeout = "0";

  /** Null unless it is one. {@code feed} is that of its own workers. */
  @Nullable BagSpec bag(Feed feed) {
    List<Lane> further = lanes.stream().map(WorkerOptions::lane).toList();
    BagSpec bag =
        new BagSpec(
            0L,
            feed,
            further,
            JobOptions.choice(Calculator.class, "calculator", calculator),
            batchAttempts,
            Spans.parseMs(batchTimeout));
    if (items == null) {
      Limits.check(
          bag.equals(BagSpec.newBuilder().setItems(0).build()),
          "the options for batches and lanes need --items");
      return null;
    }
    bag.setItems(items);
    return bag;
  }
}
