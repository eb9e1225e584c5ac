package dev.sluice.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.client.Connection;
import dev.sluice.client.Topics;
import dev.sluice.config.Deployment;
import dev.sluice.config.Topic;
import dev.sluice.schema.WriterSchema;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.server.policy.CreateTopicPolicy;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(180)
class TopicsIT {
  /** Refuses one setting by name, and another without saying which, as managed services do. */
  public static final class Managed implements CreateTopicPolicy {
    @Override
    public void validate(RequestMetadata topic) {
      if (topic.configs().containsKey("segment.bytes")) {
        throw new PolicyViolationException("segment.bytes cannot be set");
      }
      if (topic.configs().containsKey("unclean.leader.election.enable")) {
        throw new PolicyViolationException("Not allowed");
      }
    }

    @Override
    public void configure(Map<String, ?> settings) {}

    @Override
    public void close() {}
  }

  @Test
  void createsOnAManagedBrokerAndNoticesAddedPartitions(@TempDir Path dir) throws Exception {
    var policy = Map.of("create.topic.policy.class.name", Managed.class.getName());
    try (var kafka = EmbeddedKafka.start(dir, 0, policy);
        var admin = Admin.create(Map.of("bootstrap.servers", kafka.bootstrap()));
        var connection = new Connection(new Deployment(Map.of("bootstrap", kafka.bootstrap())))) {
      Topics topics = new Topics(connection.deployment());
      assertThat(topics.create(2, Optional.empty()))
          .hasSameSizeAs(Topic.values())
          .allMatch(topic -> topic.created() && topic.problems().isEmpty());

      for (int i = 0; i < 10; i++) {
        connection.send(Topic.STATUS, "default/job/j" + i, new WriterSchema("any value")).get();
      }
      assertThat(problems(topics)).isEmpty();

      admin.createPartitions(Map.of("sluice.status", NewPartitions.increaseTo(5))).all().get();
      await()
          .atMost(Duration.ofMinutes(1))
          .untilAsserted(
              () ->
                  assertThat(problems(topics))
                      .singleElement()
                      .asString()
                      .startsWith("partitions were added"));
    }
  }

  private static List<String> problems(Topics topics) {
    return topics.check().stream().flatMap(topic -> topic.problems().stream()).toList();
  }
}
