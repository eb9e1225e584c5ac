package dev.sluice.local;

import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;

/** The REST API of a Flink cluster that a test has started. */
final class FlinkRest {
  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final URI address;

  FlinkRest(URI address) {
    this.address = address;
  }

  JsonNode get(String path) throws IOException, InterruptedException {
    return call(HttpRequest.newBuilder(address.resolve(path)));
  }

  /** Waits until the value at a JSON pointer of a resource has this text. */
  void awaitValue(String path, String pointer, String value) {
    await(path + " " + pointer)
        .atMost(Traffic.PATIENCE)
        .pollInterval(Duration.ofMillis(250))
        .ignoreExceptions()
        .until(() -> get(path).at(pointer).asText(), value::equals);
  }

  String runningJob() throws IOException, InterruptedException {
    for (JsonNode job : get("/jobs").path("jobs")) {
      if (job.path("status").asText().equals("RUNNING")) {
        return "/jobs/" + job.path("id").asText();
      }
    }
    throw new AssertionError("No job is running");
  }

  void checkpoint() throws IOException, InterruptedException {
    String job = runningJob();
    int before = get(job + "/checkpoints").at("/counts/completed").asInt();
    call(
        HttpRequest.newBuilder(address.resolve(job + "/checkpoints"))
            .POST(HttpRequest.BodyPublishers.ofString("{}")));
    awaitValue(job + "/checkpoints", "/counts/completed", Integer.toString(before + 1));
  }

  private JsonNode call(HttpRequest.Builder request) throws IOException, InterruptedException {
    return new ObjectMapper()
        .readTree(
            http.send(
                    request.timeout(Traffic.PATIENCE).build(), HttpResponse.BodyHandlers.ofString())
                .body());
  }
}
