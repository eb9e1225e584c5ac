package dev.sluice.agent.ssh;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.security.KeyPair;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.io.function.IOSupplier;
import org.apache.sshd.server.session.ServerSession;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SshListenerTest {
  private final AtomicInteger loads = new AtomicInteger();
  @TempDir Path home;

  private final SshListener.Host host =
      new SshListener.Host() {
        @Override
        public boolean admits(ServerSession session, String login, String fingerprint) {
          return login.equals("ann");
        }

        @Override
        public Execution start(
            ServerSession session,
            String line,
            @Nullable Screen screen,
            OutputStream out,
            OutputStream err)
            throws IOException {
          return new Child(new ProcessBuilder("sh", "-c", line).start(), out, err);
        }
      };

  @Test
  void loadsItsKeyForTheFirstVisitorAndServesThatOneAndTheNext() throws IOException {
    Path file = home.resolve("key");
    String fingerprint = KeyFile.fingerprint(file);
    IOSupplier<KeyPair> key =
        () -> {
          loads.incrementAndGet();
          return Keys.in(file);
        };
    try (var listener = new SshListener("127.0.0.1", 0, key, host);
        var caller = new SshCaller(Keys.in(home.resolve("own")), fingerprint)) {
      assertThat(loads).hasValue(0);
      for (String word : List.of("first", "second")) {
        var out = new ByteArrayOutputStream();
        Execution run =
            caller
                .call("127.0.0.1", listener.port(), "ann")
                .start("echo " + word + "; exit 3", null, out, out);
        assertThat(run.exit().join()).isEqualTo(3);
        assertThat(out.toString(UTF_8)).isEqualTo(word + "\n");
      }
      assertThatThrownBy(() -> caller.call("127.0.0.1", listener.port(), "bo"))
          .isInstanceOfSatisfying(
              IOException.class, e -> assertThat(SshCaller.isRefusal(e)).isTrue());
      assertThat(loads).hasValue(1);
    }
  }
}
