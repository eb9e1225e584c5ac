package dev.sluice.local;

import static dev.sluice.local.Traffic.PATIENCE;
import static dev.sluice.local.Traffic.job;
import static dev.sluice.schema.DecisionKind.ACCEPT;
import static dev.sluice.schema.DecisionKind.IGNORE;
import static dev.sluice.schema.DecisionKind.JOIN;
import static dev.sluice.schema.DecisionKind.LOSE;
import static dev.sluice.schema.DecisionKind.PLACE;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.sluice.config.Deployment;
import dev.sluice.config.Topic;
import dev.sluice.engine.Engine;
import dev.sluice.history.History;
import dev.sluice.intake.StopException;
import dev.sluice.schema.Decision;
import dev.sluice.schema.HistoryRecord;
import dev.sluice.schema.JobEvent;
import dev.sluice.schema.Rejected;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(600)
@Tag("slow")
class LocalStackIT {
  private static final Deployment TWO_POOLS =
      new Deployment(Map.of("pools", "a,b", "heartbeat-timeout", "1h"));

  @TempDir Path dir;

  private interface Visit {
    void run(LocalStack stack, Traffic traffic) throws Exception;
  }

  @Test
  void servesGoodInputBesideBadAndKeepsItThroughRestartAndRebuild() throws Exception {
    visit(
        TWO_POOLS,
        false,
        (stack, traffic) -> {
          traffic.node("a", "n", 8);
          traffic.node("b", "n", 1);
          traffic.send(job("a", "first"));
          sendBadInput(stack.deployment(), traffic);
          traffic.send(job("a", "first"));
          traffic.send(job("b", "first"));

          assertThat(traffic.awaitDecided(PLACE, 2))
              .containsExactlyInAnyOrder("a/first", "b/first");
          assertThat(traffic.awaitDecided(IGNORE, 1)).containsExactly("a/first");
          assertThat(
                  await()
                      .atMost(PATIENCE)
                      .until(
                          () -> traffic.all(Topic.REJECTED, Rejected.class),
                          all -> all.size() >= 5))
              .map(each -> each.getOrigin().getTopic() + " " + each.getReason())
              .satisfiesExactlyInAnyOrder(
                  text -> assertThat(text).contains("sluice.jobs", "single-object encoding"),
                  text -> assertThat(text).contains("sluice.heartbeats", "single-object encoding"),
                  text -> assertThat(text).contains("sluice.jobs", "share of a GPU"),
                  text -> assertThat(text).contains("sluice.jobs", "unknown pool"),
                  text -> assertThat(text).contains("sluice.jobs", "other content"));
          awaitMetric(stack, "allocatedGpus", 1);
          awaitMetric(stack, "rejections", 1);
          assertThatThrownBy(() -> Rebuild.into(dir.resolve("early"), stack.deployment(), true))
              .hasMessageContaining("stop the scheduler first");
        });

    visit(TWO_POOLS, false, (stack, traffic) -> place(traffic, "restarted", 3));
    visit(
        TWO_POOLS,
        true,
        (stack, traffic) -> {
          place(traffic, "rebuilt", 4);
          assertThat(traffic.repeats()).isZero();
        });
  }

  @Test
  void noticesSilenceAndStopsWhenInputIsLost() throws Exception {
    Deployment hasty = new Deployment(Map.of("heartbeat-timeout", "2s", "node.loss-delay", "0s"));
    visit(
        hasty,
        false,
        (stack, traffic) -> {
          traffic.node("default", "n", 1);
          traffic.awaitDecided(JOIN, 1);
          assertThat(traffic.awaitDecided(LOSE, 1)).containsExactly("default/n");
        });
    try (var kafka = EmbeddedKafka.start(dir.resolve("kafka"), 0, Map.of());
        var traffic = new Traffic(hasty.with(Map.of("bootstrap", kafka.bootstrap())))) {
      traffic.send(job("default", "lost"));
      traffic.send(job("default", "kept"));
      deleteBefore(kafka.bootstrap(), "sluice.jobs", 1);
    }

    try (var stack = LocalStack.start(dir, hasty)) {
      assertThatThrownBy(stack::awaitEnd)
          .isInstanceOf(StopException.class)
          .hasMessageContainingAll("sluice.jobs-0", "accept-data-loss");
    }
    Deployment lenient = hasty.with(Map.of("accept-data-loss", "on"));
    try (var stack = LocalStack.start(dir, lenient);
        var traffic = new Traffic(stack.deployment())) {
      assertThat(traffic.awaitDecided(ACCEPT, 1)).containsExactly("default/kept");
      traffic.assertSound();
      // All that the journal says of the node goes, and the job's submission stays.
      deleteBefore(
          stack.deployment().get(Deployment.BOOTSTRAP),
          "sluice.journal",
          traffic.all(Topic.DECISIONS, Decision.class).stream()
              .filter(decision -> decision.getKind() == ACCEPT)
              .findFirst()
              .orElseThrow()
              .getJournalOffset());
    }

    var rebuild = new LocalStack.Options(0, false, true, Engine.VERSION);
    assertThatThrownBy(() -> LocalStack.start(dir, hasty, rebuild))
        .hasMessageContainingAll("are missing", "accept-data-loss");
    try (var stack = LocalStack.start(dir, lenient, rebuild);
        var traffic = new Traffic(stack.deployment())) {
      stack.awaitReady(PATIENCE);
      traffic.node("default", "m", 1);
      assertThat(traffic.awaitDecided(PLACE, 1)).containsExactly("default/kept");
      assertThat(traffic.repeats()).isZero();
    }

    loseTheWholeJournal(lenient);
    try (var stack = LocalStack.start(dir, lenient, rebuild);
        var traffic = new Traffic(stack.deployment())) {
      stack.awaitReady(PATIENCE);
      traffic.send(job("default", "after"));
      assertThat(traffic.awaitDecided(ACCEPT, 2)).containsExactly("default/kept", "default/after");
      assertThat(traffic.repeats()).isZero();
    }
  }

  /** In two steps, after each of which the history is its decisions and nothing else. */
  private void loseTheWholeJournal(Deployment stopped) throws Exception {
    try (var kafka = EmbeddedKafka.start(dir.resolve("kafka"), 0, Map.of())) {
      Deployment deployment = stopped.with(Map.of("bootstrap", kafka.bootstrap()));
      List<HistoryRecord> decisions = history(deployment);
      decisions.removeIf(record -> record.getDecision() == null);
      long undecided = decisions.get(decisions.size() - 1).getJournalOffset() + 1;
      long end = requireNonNull(Rebuild.journalEnds(deployment).get("default"));
      for (long offset : List.of(undecided, end)) {
        deleteBefore(kafka.bootstrap(), "sluice.journal", offset);
        assertThat(history(deployment)).isEqualTo(decisions);
      }
    }
  }

  private static List<HistoryRecord> history(Deployment deployment) throws IOException {
    List<HistoryRecord> records = new ArrayList<>();
    History.of(deployment, "default", History.END).read(records::add);
    return records;
  }

  private static void deleteBefore(String bootstrap, String topic, long offset) throws Exception {
    try (var admin = Admin.create(Map.<String, Object>of("bootstrap.servers", bootstrap))) {
      admin
          .deleteRecords(Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(offset)))
          .all()
          .get();
    }
  }

  private void visit(Deployment deployment, boolean rebuild, Visit visit) throws Exception {
    try (var stack =
            LocalStack.start(
                dir, deployment, new LocalStack.Options(0, false, rebuild, Engine.VERSION));
        var traffic = new Traffic(stack.deployment())) {
      stack.awaitReady(PATIENCE);
      visit.run(stack, traffic);
      traffic.assertSound();
      assertThat(stack.failure()).isEmpty();
    }
  }

  private static void place(Traffic traffic, String id, int placedInAll) {
    traffic.send(job("a", id));
    assertThat(traffic.awaitDecided(PLACE, placedInAll))
        .hasSize(placedInAll)
        .contains("a/" + id)
        .doesNotHaveDuplicates();
  }

  private static void sendBadInput(Deployment deployment, Traffic traffic) throws Exception {
    try (var producer =
        new KafkaProducer<>(deployment.kafka(), new StringSerializer(), new StringSerializer())) {
      producer.send(new ProducerRecord<>("sluice.jobs", "half")).get();
      producer.send(new ProducerRecord<>("sluice.heartbeats", "half")).get();
    }
    JobEvent negative = job("a", "negative");
    negative.getSpec().getShape().setMilli(-500);
    JobEvent reused = job("a", "first");
    reused.getSpec().setWorkers(2);
    Stream.of(negative, job("c", "stray"), reused).forEach(traffic::send);
  }

  private static void awaitMetric(LocalStack stack, String name, double value) {
    await(name)
        .atMost(PATIENCE)
        .until(() -> stack.metric("a", name), OptionalDouble.of(value)::equals);
  }
}
