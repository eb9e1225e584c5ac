package dev.sluice.workload;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CurveFileTest {
  @Test
  void interpolatesBetweenPoints(@TempDir Path dir) throws IOException {
    Files.writeString(
        dir.resolve("throughput.csv"),
        "model,global_batch_size,gpus,iterations_per_second\nz,8,4,8\na,8,1,3\nz,8,1,2\nz,8,2,3");
    List<Curve> curves = CurveFile.read(dir);
    assertThat(curves)
        .containsExactly(
            new Curve("z-8", List.of(1.0, 1.5, 2.75, 4.0)), new Curve("a-8", List.of(1.0)));
  }
}
