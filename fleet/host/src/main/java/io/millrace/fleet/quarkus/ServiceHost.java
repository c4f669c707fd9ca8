package io.millrace.fleet.quarkus;

import com.google.common.util.concurrent.Uninterruptibles;
import io.micrometer.core.instrument.MeterRegistry;
import io.millrace.fleet.Fleet;
import io.millrace.fleet.Service;
import io.millrace.fleet.settings.FleetSettings;
import io.millrace.fleet.stage.Problems;
import io.quarkus.arc.All;
import io.quarkus.runtime.Quarkus;
import io.quarkus.runtime.ShutdownEvent;
import io.quarkus.runtime.StartupEvent;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import org.eclipse.microprofile.config.ConfigProvider;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Starts the services that are in this application, without making its start wait for the broker.
 */
@Singleton
public final class ServiceHost {
  private static final Logger LOG = LoggerFactory.getLogger("io.millrace");

  private final Fleet fleet;
  private final Thread starter;

  ServiceHost(FleetSettings settings, MeterRegistry metrics, @All List<Service> services) {
    fleet = new Fleet(settings, new Problems(LOG::warn), metrics, Clock.systemUTC());
    starter = new Thread(() -> connectAndStart(services), "millrace-start");
  }

  @Produces
  @Singleton
  Fleet fleet() {
    return fleet;
  }

  void start(@Observes StartupEvent unused) {
    starter.start();
  }

  void stop(@Observes ShutdownEvent unused) {
    starter.interrupt();
    Uninterruptibles.joinUninterruptibly(starter);
    fleet.close();
  }

  private void connectAndStart(List<Service> services) {
    try {
      fleet.connect();
      fleet
          .lifecycle()
          .every(
              "files of the settings",
              Duration.ofSeconds(3),
              () -> fleet.sharedStatus().shareFiles(fleet.settings(), ConfigProvider.getConfig()));
      fleet.start(services);
    } catch (InterruptedException e) {
      LOG.info("stopped before the broker was reached");
    } catch (RuntimeException e) {
      LOG.error("cannot start", e);
      Quarkus.asyncExit(1);
    }
  }
}
