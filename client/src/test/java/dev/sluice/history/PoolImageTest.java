package dev.sluice.history;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.config.BadInputException;
import dev.sluice.engine.Engine;
import dev.sluice.fleet.JobBuilder;
import dev.sluice.fleet.Physics;
import dev.sluice.fleet.Simulation;
import dev.sluice.message.Entry;
import dev.sluice.message.Issued;
import dev.sluice.message.JobEvent;
import dev.sluice.schema.state.StoredJob;
import java.util.Arrays;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PoolImageTest {
  private final PoolImage image = imageOf("b", "a", "c");

  @Test
  void theStateCanBeReadAgainAndAgain() {
    PoolImage read = PoolImage.decode(image.snapshot(), image.state());

    assertThat(read.nodes()).isEmpty();
    assertThat(read.jobs()).extracting(StoredJob::getId).containsExactly("a", "b", "c");
    assertThat(read.job("b")).map(StoredJob::getSubmittedMs).contains(1000L);
    assertThat(read.snapshot().getOpenSinceMs()).isEqualTo(1000);
    assertThat(PoolImage.of(read.engine(Engine.Listener.NONE), "link").snapshot())
        .isEqualTo(image.snapshot());
  }

  @ParameterizedTest(name = "to {0} of its length")
  @ValueSource(doubles = {0, 0.5, 0.99, 0.9999})
  void aStateThatIsCutShortIsRefusedAtOnce(double kept) {
    byte[] state = Arrays.copyOf(image.state(), (int) (kept * image.state().length));

    assertThatThrownBy(() -> PoolImage.decode(image.snapshot(), state))
        .isInstanceOf(BadInputException.class)
        .hasMessageEndingWith("is cut short or damaged");
  }

  @Test
  void aStateThatDiffersInOneJobIsRefused() {
    assertThatThrownBy(() -> PoolImage.decode(image.snapshot(), imageOf("b", "a", "d").state()))
        .isInstanceOf(BadInputException.class)
        .hasMessageEndingWith("does not match its digest");
  }

  /** The jobs come a second apart. */
  private static PoolImage imageOf(String... jobs) {
    var deaf =
        new Simulation.Witness() {
          @Override
          public void entry(long offset, long timeMs, Entry entry) {}

          @Override
          public void decided(Issued decision) {}
        };
    var simulation = new Simulation(Map.of(), Physics.FREE, false, 0, deaf);
    for (String job : jobs) {
      simulation.runUpTo(simulation.nowMs() + 1000);
      simulation.send(new JobEvent.Submit(job, "tester", JobBuilder.gpus(1).build()));
    }
    return PoolImage.of(simulation.engine(), "link");
  }
}
