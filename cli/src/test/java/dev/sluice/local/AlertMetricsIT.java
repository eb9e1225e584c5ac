package dev.sluice.local;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpServer;
import dev.sluice.config.Deployment;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The alert rules name only series that the job exports. Flink's reporter for scraping listens on
 * every interface, so this uses its twin, which pushes the same names, to a server on loopback.
 */
class AlertMetricsIT {
  private static final Path HOME = Path.of(System.getProperty("sluice.home"));
  private static final Pattern SELECTOR = Pattern.compile("(flink_\\w+)(?:\\{([^}]*)})?");

  @TempDir Path dir;

  @Test
  void everySeriesInTheRulesIsExported() throws IOException {
    Set<String> exported = ConcurrentHashMap.newKeySet();
    HttpServer gateway =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    gateway.createContext(
        "/",
        exchange -> {
          new String(exchange.getRequestBody().readAllBytes(), UTF_8)
              .lines()
              .filter(line -> line.startsWith("flink_"))
              .forEach(line -> exported.add(line.substring(0, line.lastIndexOf(' '))));
          exchange.sendResponseHeaders(202, -1);
          exchange.close();
        });
    gateway.start();
    String reporter = "flink.metrics.reporter.test.";
    var deployment =
        new Deployment(
            Map.of(
                reporter + "factory.class",
                    "org.apache.flink.metrics.prometheus.PrometheusPushGatewayReporterFactory",
                reporter + "hostUrl",
                    "http://" + Loopback.HOST + ":" + gateway.getAddress().getPort(),
                reporter + "jobName", "test",
                reporter + "interval", "1 s"));
    List<MatchResult> selectors =
        SELECTOR.matcher(Files.readString(HOME.resolve("k8s/alerts.yaml"))).results().toList();
    assertThat(selectors).isNotEmpty();
    try (LocalStack stack = LocalStack.start(dir, deployment)) {
      stack.awaitReady(Traffic.PATIENCE);
      await()
          .atMost(Duration.ofSeconds(30))
          .untilAsserted(
              () ->
                  assertThat(
                          selectors.stream()
                              .filter(
                                  selector ->
                                      exported.stream()
                                          .noneMatch(series -> selects(selector, series)))
                              .map(MatchResult::group))
                      .as("selectors that match nothing")
                      .isEmpty());
    } finally {
      gateway.stop(0);
    }
  }

  /** The rules group a pool's series by that label. */
  private static boolean selects(MatchResult selector, String series) {
    return series.startsWith(selector.group(1) + "{")
        && (selector.group(2) == null || series.contains(selector.group(2)))
        && (!selector.group(1).contains("_pool_") || series.contains("pool=\"default\""));
  }
}
