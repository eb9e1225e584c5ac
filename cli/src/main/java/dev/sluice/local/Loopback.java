package dev.sluice.local;

import dev.sluice.config.BadInputException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;

/** Ports on the one address that embedded servers listen on. */
public final class Loopback {
  public static final String HOST = "127.0.0.1";

  private Loopback() {}

  /** A port that is free now. Another process may still take it before the caller does. */
  public static int freePort() {
    return available(0);
  }

  /** Returns {@code port} if it is free, or any free port for 0. */
  @SuppressWarnings("AddressSelection") // A literal address has nothing to select from.
  static int available(int port) {
    if (port < 0 || port > 65_535) {
      throw new BadInputException("The port " + port + " is not from 0 to 65535");
    }
    try (ServerSocket socket = new ServerSocket()) {
      socket.bind(new InetSocketAddress(HOST, port));
      return socket.getLocalPort();
    } catch (IOException e) {
      throw new BadInputException(
          "Cannot listen on "
              + HOST
              + ":"
              + port
              + " ("
              + e.getMessage()
              + "); choose another port",
          e);
    }
  }
}
