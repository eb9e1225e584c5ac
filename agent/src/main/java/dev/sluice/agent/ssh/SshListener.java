package dev.sluice.agent.ssh;

import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.channels.AsynchronousChannelGroup;
import java.nio.channels.AsynchronousServerSocketChannel;
import java.nio.channels.AsynchronousSocketChannel;
import java.nio.channels.CompletionHandler;
import java.security.KeyPair;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.IOSupplier;
import org.apache.commons.lang3.concurrent.BasicThreadFactory;
import org.apache.sshd.server.session.ServerSession;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An SSH server that takes keys only, and does nothing that its {@link Host} does not. */
public final class SshListener implements AutoCloseable {
  public interface Host {
    /** It may be asked of a key whose holder has yet to prove it. */
    boolean admits(ServerSession session, String login, String fingerprint);

    default void entered(ServerSession session) {}

    /** The line is empty for a shell. */
    Execution start(
        ServerSession session,
        String line,
        @Nullable Screen screen,
        OutputStream out,
        OutputStream err)
        throws IOException;

    /** Whether visitors may connect to this machine's own ports. */
    default boolean forwards() {
      return false;
    }
  }

  private static final Logger LOG = LoggerFactory.getLogger(SshListener.class);

  private final IOSupplier<KeyPair> key;
  private final Host host;
  private final AsynchronousChannelGroup sockets =
      AsynchronousChannelGroup.withFixedThreadPool(
          Transport.THREADS,
          BasicThreadFactory.builder().namingPattern("ssh-%d").daemon(true).build());
  private int port;
  private @Nullable SshService service;

  public SshListener(String address, int port, KeyPair key, Host host) throws IOException {
    this(address, port, () -> key, host);
    service();
  }

  /**
   * It only listens until its first visitor comes. The SSH library takes megabytes, and most nodes
   * are never visited.
   */
  SshListener(String address, int port, IOSupplier<KeyPair> key, Host host) throws IOException {
    this.key = key;
    this.host = host;
    this.port = port;
    try {
      List<AsynchronousServerSocketChannel> bound = new ArrayList<>();
      for (InetAddress each : InetAddress.getAllByName(address)) {
        var socket =
            AsynchronousServerSocketChannel.open(sockets)
                .setOption(StandardSocketOptions.SO_REUSEADDR, true)
                .bind(new InetSocketAddress(each, this.port));
        this.port = ((InetSocketAddress) socket.getLocalAddress()).getPort();
        bound.add(socket);
      }
      bound.forEach(socket -> socket.accept(socket, new FirstVisitor()));
    } catch (IOException e) {
      sockets.shutdownNow();
      throw e;
    }
  }

  public int port() {
    return port;
  }

  @Override
  public void close() throws IOException {
    SshService started;
    synchronized (this) {
      started = service;
    }
    IOUtils.close(started, sockets::shutdownNow);
  }

  private synchronized SshService service() throws IOException {
    if (service == null) {
      service = new SshService(sockets, port, key.get(), host);
    }
    return service;
  }

  private final class FirstVisitor
      implements CompletionHandler<AsynchronousSocketChannel, AsynchronousServerSocketChannel> {
    @Override
    public void completed(
        AsynchronousSocketChannel visitor, AsynchronousServerSocketChannel socket) {
      try {
        service().takeOver(socket, visitor);
      } catch (IOException | RuntimeException e) {
        IOUtils.closeQuietly(visitor);
        failed(e, socket);
      }
    }

    @Override
    public void failed(Throwable cause, AsynchronousServerSocketChannel socket) {
      if (socket.isOpen() && !sockets.isShutdown()) {
        LOG.warn("Cannot take a visitor: {}", cause.getMessage());
        // Without a pause, a lack of file descriptors would be met again at once.
        CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS)
            .execute(() -> socket.accept(socket, this));
      }
    }
  }
}
