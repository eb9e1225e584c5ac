package dev.sluice.command;

import static dev.sluice.report.Browser.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.sluice.report.Browser;
import dev.sluice.server.login.Login;
import dev.sluice.server.login.Login.Role;
import dev.sluice.server.login.TokenFile;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;

/**
 * A user who has only an address and a token, with Python and a browser, while the server is
 * killed.
 */
@EnabledIfEnvironmentVariable(
    named = Browser.CHROMIUM,
    matches = ".+",
    disabledReason = Browser.WHY_SKIPPED)
@Tag("slow")
class FrontDoorIT {
  /** Once submitted, the first twenty end at once. */
  private static final String SWEEP =
      """
      import sluice
      client = sluice.Client(patience_s=180)
      for seed in range(24):
          job = client.submit(f"echo ran {seed} >>events; echo 'seed <b>{seed}'; [ {seed} -lt 20 ] || sleep 600", group="sweep")
      print(*sorted({status.state for status in client.job("sweep").wait(check=False)}))
      """;

  @TempDir Path directory;

  @Test
  void aSweepIsRunFromPythonAndCancelledInTheBrowser() throws Throwable {
    TokenFile tokens = new TokenFile(directory.resolve("tokens.json"));
    String ann = tokens.issue(new Login("ann", Role.USER, List.of("vision")), 0);
    String bo = tokens.issue(new Login("bo", Role.USER, List.of("speech")), 0);
    String operator = tokens.issue(new Login("root", Role.OPERATOR, List.of()), 0);
    List<Process> started = new ArrayList<>();
    try (var nodes = new Nodes(directory, Map.of())) {
      nodes.join("a", "--gpus=4");
      String url = serve(nodes, 0, started);
      var python =
          new ProcessBuilder("python3", "-B", "-c", SWEEP)
              .directory(directory.toFile())
              .redirectErrorStream(true);
      python
          .environment()
          .putAll(
              Map.of(
                  "SLUICE_SERVER",
                  url,
                  "SLUICE_TOKEN",
                  ann,
                  "PYTHONPATH",
                  Path.of("../python").toAbsolutePath().toString()));
      Process sweep = python.start();
      started.add(sweep);
      await()
          .atMost(Nodes.PATIENCE)
          .pollInterval(Duration.ofMillis(5))
          .until(() -> !nodes.events("ran").isEmpty());
      started.get(0).destroyForcibly().waitFor();
      serve(nodes, URI.create(url).getPort(), started);
      Nodes.until(() -> nodes.events("ran").size() >= 24);

      try (var browser = new Browser(url + "#view=jobs&name=sweep")) {
        browser.slowTheNetwork();
        signIn(browser, ann);
        eventually(
            () ->
                assertThat(browser.texts("#list .chip"))
                    .hasSize(24)
                    .startsWith("running", "running", "running", "running", "succeeded"));
        browser.assertAccessible();
        browser.assertClean("jobs");
        String job = browser.texts("#list td a").get(0);
        click(browser, "#list td a");
        eventually(() -> assertThat(browser.find("#output").getText()).isEqualTo("seed <b>23"));
        eventually(() -> assertThat(browser.texts("#story .chip")).contains("place"));
        browser.assertAccessible();
        browser.assertClean("job");

        // A refresh that is under way at signing out must ask nothing more.
        browser.run(
            "const done = refresh(); document.querySelector('header button').click(); return done");
        assertThat(browser.console()).isEmpty();
        signIn(browser, bo);
        eventually(
            () ->
                assertThat(browser.find("main").getText())
                    .contains(job, "not of one of your teams")
                    .doesNotContain("seed", "Cancel"));
        click(browser, "header button");
        signIn(browser, ann);
        browser.run("history.back()");
        click(browser, "[aria-label='Cancel all of sweep']");
        eventually(
            () -> assertThat(browser.texts("#list .chip")).containsOnly("cancelled", "succeeded"));
        assertThat(new String(sweep.getInputStream().readAllBytes(), UTF_8))
            .isEqualTo("cancelled succeeded\n");
        assertThat(nodes.events("ran")).hasSize(24).doesNotHaveDuplicates();
        nodes.assertAuditsClean();

        click(browser, "nav a[href*=past]");
        eventually(
            () ->
                assertThat(browser.rows("#list"))
                    .hasSize(24)
                    .allMatch(row -> row.contains("1 × 1 GPU")));
        click(browser, "header button");
        signIn(browser, operator);
        click(browser, "nav a[href*=nodes]");
        click(browser, "[aria-label='Drain a']");
        eventually(() -> assertThat(browser.texts("#list .chip")).containsExactly("drained"));
        browser.assertClean("nodes");

        nodes.stopScheduler();
        eventually(() -> assertThat(browser.find(".notice").getText()).contains("OLD STATE"));
        assertThat(browser.texts("header .good")).isEmpty();
        nodes.whileDown(
            unused ->
                eventually(
                    () ->
                        assertThat(browser.find(".notice").getText())
                            .startsWith("Kafka does not answer.")));
      }
    } finally {
      started.forEach(Process::destroyForcibly);
    }
  }

  private String serve(Nodes nodes, int port, List<Process> started) throws IOException {
    Process server =
        Nodes.process(
                List.of(
                    "serve",
                    "--json",
                    "--port=" + port,
                    "--bootstrap=" + nodes.bootstrap(),
                    "--tokens=" + directory.resolve("tokens.json")))
            .redirectError(directory.resolve("serve.log").toFile())
            .start();
    started.add(server);
    return new ObjectMapper().readTree(server.inputReader(UTF_8).readLine()).get("url").asText();
  }

  private static void signIn(Browser browser, String token) {
    eventually(() -> browser.find("#token").sendKeys(token + "\n"));
    eventually(() -> assertThat(browser.texts("header button")).containsExactly("Sign out"));
  }

  /** It answers yes to whatever the page then asks. */
  private static void click(Browser browser, String selector) {
    eventually(
        () ->
            browser.run(
                "window.confirm = () => true; window.prompt = () => 'a test'; arguments[0].click()",
                browser.find(selector)));
  }
}
