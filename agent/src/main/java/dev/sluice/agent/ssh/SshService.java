package dev.sluice.agent.ssh;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.agent.host.Tool;
import dev.sluice.agent.ssh.SshListener.Host;
import dev.sluice.config.BadInputException;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.reflect.Type;
import java.net.SocketAddress;
import java.nio.channels.AsynchronousChannelGroup;
import java.nio.channels.AsynchronousServerSocketChannel;
import java.nio.channels.AsynchronousSocketChannel;
import java.security.KeyPair;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.sshd.common.io.IoAcceptor;
import org.apache.sshd.common.io.nio2.Nio2Acceptor;
import org.apache.sshd.common.io.nio2.Nio2ServiceFactory;
import org.apache.sshd.common.keyprovider.KeyPairProvider;
import org.apache.sshd.common.session.Session;
import org.apache.sshd.common.session.SessionListener;
import org.apache.sshd.common.util.net.SshdSocketAddress;
import org.apache.sshd.common.util.threads.ThreadUtils;
import org.apache.sshd.core.CoreModuleProperties;
import org.apache.sshd.server.Environment;
import org.apache.sshd.server.ExitCallback;
import org.apache.sshd.server.ServerBuilder;
import org.apache.sshd.server.Signal;
import org.apache.sshd.server.SshServer;
import org.apache.sshd.server.auth.pubkey.UserAuthPublicKeyFactory;
import org.apache.sshd.server.channel.ChannelSession;
import org.apache.sshd.server.command.Command;
import org.apache.sshd.server.forward.StaticDecisionForwardingFilter;
import org.apache.sshd.server.session.ServerSession;
import org.jspecify.annotations.Nullable;

/** Speaks SSH on the sockets of an {@link SshListener}. */
final class SshService implements Closeable {
  private static final long HANG_UP_GRACE_MS = 5000;

  private final ExecutorService resuming = ThreadUtils.newSingleThreadExecutor("ssh-resume");
  private final Server server;

  SshService(AsynchronousChannelGroup sockets, int port, KeyPair key, Host host)
      throws IOException {
    server = (Server) ServerBuilder.builder().factory(() -> new Server(sockets, resuming)).build();
    Transport.configure(server);
    server.setPort(port);
    server.setKeyPairProvider(KeyPairProvider.wrap(key));
    server.setUserAuthFactories(List.of(UserAuthPublicKeyFactory.INSTANCE));
    server.setPublickeyAuthenticator(
        (login, offered, session) -> host.admits(session, login, Keys.fingerprint(offered)));
    CoreModuleProperties.AUTH_TIMEOUT.set(server, Duration.ofSeconds(30));
    CoreModuleProperties.MAX_AUTH_REQUESTS.set(server, 10);
    server.setCommandFactory((channel, line) -> new Served(host, line));
    server.setShellFactory(channel -> new Served(host, ""));
    server.setForwardingFilter(
        new StaticDecisionForwardingFilter(false) {
          @Override
          public boolean canConnect(Type type, SshdSocketAddress to, Session session) {
            return host.forwards()
                && Set.of("localhost", "127.0.0.1", "::1").contains(to.getHostName());
          }
        });
    server.addSessionListener(
        new SessionListener() {
          @Override
          public void sessionEvent(Session session, Event event) {
            if (event == Event.Authenticated) {
              host.entered((ServerSession) session);
            }
          }
        });
    server.start();
  }

  /** Serves this connection, and accepts the socket's later ones. */
  void takeOver(AsynchronousServerSocketChannel socket, AsynchronousSocketChannel first)
      throws IOException {
    server.sockets().takeOver(socket, first);
  }

  @Override
  public void close() throws IOException {
    resuming.shutdownNow();
    server.stop(true);
  }

  private static final class Server extends SshServer {
    private final AsynchronousChannelGroup group;
    private final ExecutorService resuming;

    Server(AsynchronousChannelGroup group, ExecutorService resuming) {
      this.group = group;
      this.resuming = resuming;
    }

    @Override
    protected IoAcceptor createAcceptor() {
      return new Acceptor(this, group, resuming);
    }

    Acceptor sockets() {
      return (Acceptor) acceptor;
    }
  }

  /** It is given its sockets, and binds none. */
  private static final class Acceptor extends Nio2Acceptor {
    Acceptor(SshServer server, AsynchronousChannelGroup group, ExecutorService resuming) {
      super(
          (Nio2ServiceFactory) server.getIoServiceFactory(),
          server,
          server.getSessionFactory(),
          group,
          resuming);
    }

    @Override
    public void bind(Collection<? extends SocketAddress> addresses) {}

    void takeOver(AsynchronousServerSocketChannel socket, AsynchronousSocketChannel first)
        throws IOException {
      channels.put(socket.getLocalAddress(), socket);
      createSocketCompletionHandler(channels, socket).completed(first, socket.getLocalAddress());
    }
  }

  /** Joins a channel to an execution. */
  @SuppressWarnings("NullAway.Init") // The library sets the streams before it starts a command.
  private static final class Served implements Command {
    private final Host host;
    private final String line;
    private InputStream in;
    private OutputStream out;
    private OutputStream err;
    private ExitCallback callback;
    private volatile @Nullable Execution execution;

    Served(Host host, String line) {
      this.host = host;
      this.line = line;
    }

    @Override
    public void setInputStream(InputStream stream) {
      in = stream;
    }

    @Override
    public void setOutputStream(OutputStream stream) {
      out = stream;
    }

    @Override
    public void setErrorStream(OutputStream stream) {
      err = stream;
    }

    @Override
    public void setExitCallback(ExitCallback exit) {
      callback = exit;
    }

    @Override
    public void start(ChannelSession channel, Environment client) {
      Execution started;
      try {
        started = host.start(channel.getSession(), line, screen(client), out, err);
      } catch (IOException | BadInputException e) {
        Tool.inBackground(
            "refusal",
            () -> {
              new PrintStream(err, true, UTF_8).println(e.getMessage());
              callback.onExit(126);
            });
        return;
      }
      execution = started;
      client.addSignalListener(
          (same, signal) -> {
            Screen screen = screen(client);
            if (signal != Signal.WINCH) {
              started.signal(signal.name());
            } else if (screen != null) {
              started.resize(screen.columns(), screen.rows());
            }
          });
      Streams.pass(in, started.input());
      var unused = started.exit().thenAccept(callback::onExit);
    }

    @Override
    public void destroy(ChannelSession channel) {
      Execution left = execution;
      if (left != null && !left.exit().isDone()) {
        left.signal("HUP");
        CompletableFuture.delayedExecutor(HANG_UP_GRACE_MS, TimeUnit.MILLISECONDS)
            .execute(() -> left.signal("KILL"));
      }
    }

    private static @Nullable Screen screen(Environment client) {
      Map<String, String> said = client.getEnv();
      return said.containsKey(Environment.ENV_COLUMNS)
          ? new Screen(
              said.getOrDefault(Environment.ENV_TERM, ""),
              NumberUtils.toInt(said.get(Environment.ENV_COLUMNS)),
              NumberUtils.toInt(said.get(Environment.ENV_LINES)))
          : null;
    }
  }
}
