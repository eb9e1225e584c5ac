package dev.sluice.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RoundsTest {
  private static final Load LOAD = new Load(4, 8, 10, 50, 20, 1);

  @ParameterizedTest
  @EnumSource(Variety.Dimension.class)
  void everyArrivalIsDecidedOn(Variety.Dimension dimension) {
    Rounds.Result result =
        Rounds.measure(LOAD, LOAD.teamSettings(), true, new Variety(dimension, 5));
    assertThat(result.rounds()).isPositive();
    assertThat(result.decisionsPerRound() * result.rounds()).isGreaterThan(3 * LOAD.ratePerS());
  }

  @Test
  void aLoadPastALimitGivesNoFigure() {
    assertThatThrownBy(
            () -> Rounds.measure(LOAD, Map.of(), false, Variety.parse("reservations=65")))
        .hasMessageContaining("at most 64 reservations");
  }
}
