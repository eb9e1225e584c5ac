package dev.sluice.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.logging.Level;
import org.apache.commons.io.IOUtils;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;
import org.openqa.selenium.By;
import org.openqa.selenium.NoSuchElementException;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.Rectangle;
import org.openqa.selenium.StaleElementReferenceException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.chromium.ChromiumNetworkConditions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** Headless Chromium, for tests that run only where the environment names it and its driver. */
public final class Browser implements AutoCloseable {
  public static final String CHROMIUM = "SLUICE_CHROMIUM";
  public static final String WHY_SKIPPED =
      "needs SLUICE_CHROMIUM and SLUICE_CHROMEDRIVER, which .ci/run sets";

  /** A name that would show, or log an error, wherever it was taken for HTML. */
  public static final String MARKUP = "</script><img src=x onerror=alert(1)><!--&amp;é";

  private final ChromeDriver driver;

  public Browser(String url) {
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
    open(url);
  }

  public void open(String url) {
    driver.get(url);
    awaitPaint();
  }

  /** "light" or "dark". */
  void setTheme(String theme) {
    driver.executeCdpCommand(
        "Emulation.setEmulatedMedia",
        Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", theme))));
    awaitPaint();
  }

  /** With answers this late, a test that looks before it waits fails every time, not seldom. */
  public void slowTheNetwork() {
    var conditions = new ChromiumNetworkConditions();
    conditions.setLatency(Duration.ofMillis(300));
    driver.setNetworkConditions(conditions);
  }

  void becomePhone() {
    driver.executeCdpCommand(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", 360, "height", 740, "deviceScaleFactor", 2, "mobile", true));
    driver.executeCdpCommand("Emulation.setTouchEmulationEnabled", Map.of("enabled", true));
  }

  /** Draws a finger across this element, between two parts of its width. */
  void touch(String selector, double from, double to) {
    run("arguments[0].scrollIntoView({block: 'center'})", find(selector));
    awaitPaint();
    Rectangle box = find(selector).getRect();
    long y = box.y + box.height / 2 - ((Number) run("return scrollY")).longValue();
    for (int i = 0; i <= 4; i++) {
      double x = box.x + box.width * (from + (to - from) * i / 4);
      finger(i == 0 ? "touchStart" : "touchMove", List.of(Map.of("x", x, "y", y)));
    }
    finger("touchEnd", List.of());
    awaitPaint();
  }

  /** From now on each canvas remembers the text that was last drawn on it. */
  void recordLabels() {
    run(
        """
        const context = CanvasRenderingContext2D.prototype;
        const { clearRect, fillText } = context;
        context.clearRect = function (...box) { this.canvas.labels = []; clearRect.apply(this, box); };
        context.fillText = function (text, ...at) { this.canvas.labels?.push(text); fillText.call(this, text, ...at); };
        """);
  }

  List<String> timeLabels(String chart) {
    awaitPaint();
    return strings(
            run("return arguments[0].parentNode.querySelector('canvas').labels", find(chart)))
        .stream()
        .filter(label -> label.contains(":"))
        .toList();
  }

  /** By all of axe-core's default rules, in both themes. */
  public void assertAccessible() {
    try {
      run(IOUtils.resourceToString("/axe.min.js", StandardCharsets.UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    for (String theme : List.of("dark", "light")) {
      setTheme(theme);
      assertThat(
              strings(
                  run(
                      """
                      return axe.run().then(({ violations }) => violations.flatMap(({ id, nodes }) =>
                        nodes.slice(0, 3).map((node) => `${id}: ${node.html} ${node.failureSummary}`)));
                      """)))
          .as(theme)
          .isEmpty();
    }
  }

  /** An element that the page has yet to show, or has just replaced, is looked for again. */
  public static void eventually(ThrowingRunnable assertion) {
    Awaitility.await()
        .pollInSameThread()
        .atMost(Duration.ofMinutes(1))
        .ignoreExceptionsMatching(
            e -> e instanceof NoSuchElementException || e instanceof StaleElementReferenceException)
        .untilAsserted(assertion);
  }

  public WebElement find(String selector) {
    return driver.findElement(By.cssSelector(selector));
  }

  /** Read in one step, since a live page may replace elements between two. */
  public List<String> texts(String selector) {
    return strings(
        run(
            "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)",
            selector));
  }

  /** The cells of the table in this element. */
  public List<List<String>> rows(String selector) {
    String script =
        "return [...document.querySelectorAll(arguments[0])].map(r => [...r.cells].map(c => c.textContent))";
    return ((List<?>) run(script, selector + " tbody tr")).stream().map(Browser::strings).toList();
  }

  public Object run(String script, Object... arguments) {
    return driver.executeScript(script, arguments);
  }

  /** With the pointer on the middle of this element. */
  Actions pointAt(String selector) {
    return new Actions(driver).moveToElement(find(selector));
  }

  /** Also leaves a picture in target/screenshots, for people to look at. */
  public void assertClean(String picture) throws IOException {
    Path directory = Files.createDirectories(Path.of("target", "screenshots"));
    Files.write(directory.resolve(picture + ".png"), driver.getScreenshotAs(OutputType.BYTES));
    assertThat(texts("img")).isEmpty();
    assertThat(console()).isEmpty();
  }

  /** What was logged since the last call. */
  public List<String> console() {
    return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
        .map(LogEntry::getMessage)
        .toList();
  }

  @Override
  public void close() {
    driver.quit();
  }

  private void finger(String type, List<Map<String, Object>> points) {
    driver.executeCdpCommand(
        "Input.dispatchTouchEvent", Map.of("type", type, "touchPoints", points));
  }

  private void awaitPaint() {
    run("return new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))");
  }

  private static List<String> strings(Object list) {
    return ((List<?>) list).stream().map(String::valueOf).toList();
  }
}
