package dev.sluice.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.logging.Level;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** Headless Chromium, for tests that run only where the environment names it and its driver. */
final class Browser implements AutoCloseable {
  static final String CHROMIUM = "SLUICE_CHROMIUM";
  static final String WHY_SKIPPED =
      "needs SLUICE_CHROMIUM and SLUICE_CHROMEDRIVER, which .ci/run sets";

  /** A name that would show, or log an error, wherever it was taken for HTML. */
  static final String MARKUP = "</script><img src=x onerror=alert(1)><!--&amp;é";

  private final ChromeDriver driver;

  Browser(String url) {
    ChromeOptions options =
        new ChromeOptions()
            .setBinary(System.getenv(CHROMIUM))
            // Containers run as root, under which Chromium's sandbox does not start.
            .addArguments(
                "--headless", "--no-sandbox", "--disable-dev-shm-usage", "--window-size=1280,2000");
    options.setCapability("goog:loggingPrefs", Map.of(LogType.BROWSER, Level.ALL));
    driver =
        new ChromeDriver(
            new ChromeDriverService.Builder()
                .usingDriverExecutable(new File(System.getenv("SLUICE_CHROMEDRIVER")))
                .build(),
            options);
    driver.get(url);
  }

  static void eventually(ThrowingRunnable assertion) {
    Awaitility.await().pollInSameThread().atMost(Duration.ofMinutes(1)).untilAsserted(assertion);
  }

  WebElement find(String selector) {
    return driver.findElement(By.cssSelector(selector));
  }

  /** Read in one step, since a live page may replace elements between two. */
  List<String> texts(String selector) {
    List<?> texts =
        (List<?>)
            run(
                "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)",
                selector);
    return texts.stream().map(String::valueOf).toList();
  }

  Object run(String script, Object... arguments) {
    return driver.executeScript(script, arguments);
  }

  /** With the pointer on the middle of this element. */
  Actions pointAt(String selector) {
    return new Actions(driver).moveToElement(find(selector));
  }

  /** Also leaves a picture in target/screenshots, for people to look at. */
  void assertClean(String picture) throws IOException {
    Path directory = Files.createDirectories(Path.of("target", "screenshots"));
    Files.write(directory.resolve(picture + ".png"), driver.getScreenshotAs(OutputType.BYTES));
    assertThat(texts("img")).isEmpty();
    assertThat(console()).isEmpty();
  }

  /** What was logged since the last call. */
  List<String> console() {
    return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
        .map(LogEntry::getMessage)
        .toList();
  }

  @Override
  public void close() {
    driver.quit();
  }
}
