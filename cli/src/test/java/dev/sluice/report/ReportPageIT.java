package dev.sluice.report;

import static dev.sluice.report.Browser.MARKUP;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;

@EnabledIfEnvironmentVariable(
    named = Browser.CHROMIUM,
    matches = ".+",
    disabledReason = Browser.WHY_SKIPPED)
class ReportPageIT {
  @TempDir Path dir;

  @Test
  void showsAHistoryAndNamesStayText() throws IOException {
    try (Browser browser = open()) {
      assertThat(browser.texts(".figure")).containsExactly("2", "115 s", "40 s", "83%", "0", "0");
      assertThat(browser.texts("canvas")).hasSize(5);
      assertThat(browser.texts("td")).contains(MARKUP, "<img>", "second");

      browser.pointAt("#timeline .u-over").click().perform();
      assertThat(browser.texts(".tip b")).containsExactly(MARKUP);
      assertThat(browser.texts("#decisions td:nth-child(4)")).containsOnly(MARKUP);

      browser.find("#decisions input").clear();
      browser.find("#decisions input").sendKeys("SECOND");
      assertThat(browser.texts("#decisions td:nth-child(4)")).containsOnly("second");

      browser.find("#timeline input").sendKeys("second");
      browser.pointAt("#timeline .u-over").clickAndHold().moveByOffset(300, 0).release().perform();
      browser.assertClean("report");
    }
  }

  @Test
  void comparesRuns() throws IOException {
    try (Browser browser = open("--policy=srjf")) {
      assertThat(browser.texts(".best")).contains("100 s");

      browser.find(".tabs button:last-child").click();
      assertThat(browser.texts(".figure")).startsWith("2", "100 s");
      browser.assertClean("comparison");
    }
  }

  @Test
  void runsNoScriptButItsOwn() throws IOException {
    try (Browser browser = open()) {
      browser.run(
          "document.body.insertAdjacentHTML('beforeend', '<p id=p onclick=this.remove()>p</p>')");
      browser.find("#p").click();

      assertThat(browser.texts("#p")).hasSize(1);
      assertThat(browser.console()).anyMatch(line -> line.contains("Content Security Policy"));
    }
  }

  private Browser open(String... options) throws IOException {
    Path out = dir.resolve("report.html");
    Path history = Histories.twoJobs(dir.resolve("h.avro"), MARKUP);
    assertThat(
            Histories.report(
                    Stream.concat(Stream.of(history, "--out", out), Stream.of(options)).toArray())
                .status())
        .isZero();
    return new Browser(out.toUri().toString());
  }
}
