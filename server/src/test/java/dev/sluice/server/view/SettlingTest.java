package dev.sluice.server.view;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettlingTest {
  private static final long START_MS = 1_000_000;

  private long elapsedMs;
  private final Settling settling = new Settling(() -> START_MS + elapsedMs);

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          # case                           | first status | the job's | found | after
          it comes at once                 |   500        |   500     | true  |   500
          there is no such job             |   500        | 99000     | false |  2000
          statuses wait for a burst        |  3000        |  3000     | true  |  3000
          it is far down the late statuses |  3000        |  4000     | true  |  4000
          it is not among the late ones    |  3000        | 99000     | false |  4500
          the scheduler has stopped        | 99000        | 99000     | false | 10000
          """)
  void aSearchWaitsOnlyWhileTheStatusMayCome(
      String what, long firstMs, long ownMs, boolean isFound, long afterMs) {
    settling.accepted("pool", 7);

    List<String> found =
        settling.settled(
            () -> {
              elapsedMs += 500;
              settling.reported("pool", elapsedMs >= firstMs ? 7 : 6);
              return elapsedMs >= ownMs ? List.of("job") : List.of();
            });

    assertThat(!found.isEmpty()).isEqualTo(isFound);
    assertThat(elapsedMs).isEqualTo(afterMs);
  }

  @Test
  void aStatusThatIsReadBeforeItsDecisionIsNotOwed() {
    settling.reported("pool", 7);
    settling.accepted("pool", 7);

    settling.settled(
        () -> {
          elapsedMs += 500;
          return List.of();
        });

    assertThat(elapsedMs).isEqualTo(2000);
  }
}
