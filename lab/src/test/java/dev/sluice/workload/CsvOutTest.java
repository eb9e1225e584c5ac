package dev.sluice.workload;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CsvOutTest {
  @Test
  void textStaysTextAndNumbersStayNumbers(@TempDir Path dir) {
    Path out = dir.resolve("out.csv");
    try (CsvOut csv = CsvOut.create(out, "a", "b", "c")) {
      csv.row("x,y", "=1+1", "-2");
      csv.row("x;@y", -2, 1e9);
      csv.row("x-y", null, Double.NaN);
    }
    assertThat(out).content().isEqualTo("a,b,c\n\"x,y\",'=1+1,'-2\nx;'@y,-2,1000000000\nx-y,,\n");
  }
}
