package dev.sluice.command;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.StringReader;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BoundedLinesTest {
  @ParameterizedTest
  @ValueSource(strings = {"", "a", "a\n", "a\r\nb\rc\n\n\r\r\nd"})
  void splitsAtEveryKindOfLineEnd(String piece) throws IOException {
    String text = piece.repeat(10_000);
    try (var lines = new BoundedLines(new StringReader(text))) {
      for (String expected : text.lines().toList()) {
        assertThat(lines.next()).isEqualTo(expected);
      }
      assertThat(lines.next()).isNull();
    }
  }
}
