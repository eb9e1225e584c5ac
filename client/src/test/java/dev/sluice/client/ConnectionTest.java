package dev.sluice.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.config.Deployment;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ConnectionTest {
  @Test
  void metricsAreOffUnlessTheSettingsAskForThem() {
    var given = new Deployment(Map.of("kafka.metric.reporters", "org.example.Reporter"));
    assertThat(Connection.withoutMetrics(given).kafka())
        .containsEntry("metric.reporters", "org.example.Reporter")
        .containsEntry("enable.metrics.push", "false");
  }
}
