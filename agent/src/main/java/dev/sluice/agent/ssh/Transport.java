package dev.sluice.agent.ssh;

import java.time.Duration;
import java.util.List;
import org.apache.sshd.client.ClientBuilder;
import org.apache.sshd.common.helpers.AbstractFactoryManager;
import org.apache.sshd.common.kex.BuiltinDHFactories;
import org.apache.sshd.common.session.SessionHeartbeatController;
import org.apache.sshd.core.CoreModuleProperties;
import org.apache.sshd.server.ServerBuilder;
import org.apache.sshd.server.SshServer;

/** What both ends of a connection have alike. */
final class Transport {
  static final int THREADS = 2;

  private Transport() {}

  static void configure(AbstractFactoryManager end) {
    // Both ends are ours or OpenSSH, and each further algorithm is tried out at every start.
    end.setKeyExchangeFactories(
        List.of(
            end instanceof SshServer
                ? ServerBuilder.DH2KEX.apply(BuiltinDHFactories.ecdhp256)
                : ClientBuilder.DH2KEX.apply(BuiltinDHFactories.ecdhp256)));
    CoreModuleProperties.NIO_WORKERS.set(end, THREADS);
    CoreModuleProperties.TCP_NODELAY.set(end, true);
    // A quiet command, or a reader that takes its time, is no fault.
    CoreModuleProperties.IDLE_TIMEOUT.set(end, Duration.ZERO);
    CoreModuleProperties.NIO2_READ_TIMEOUT.set(end, Duration.ZERO);
    CoreModuleProperties.WAIT_FOR_SPACE_TIMEOUT.set(end, Duration.ofDays(365));
    end.setSessionHeartbeat(
        SessionHeartbeatController.HeartbeatType.IGNORE, Duration.ofSeconds(15));
  }
}
