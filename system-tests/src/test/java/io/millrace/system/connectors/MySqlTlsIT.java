package io.millrace.system.connectors;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.catalog.Catalog;
import io.millrace.dialect.CompiledSpec;
import io.millrace.jdbc.MySqlDriver;
import io.millrace.metadata.DruidMetadataSync;
import io.millrace.metadata.MetadataStore;
import io.millrace.source.ConnectorContext;
import io.millrace.source.SplitList;
import io.millrace.source.read.Splits;
import io.millrace.storage.LocalStorage;
import io.millrace.system.fixtures.Certificates;
import io.millrace.system.fixtures.Database;
import io.millrace.system.fixtures.Gauges;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Clock;
import java.util.Properties;
import java.util.Set;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a MySQL address asks for, of a server with TLS and one without. */
@Execution(ExecutionMode.SAME_THREAD)
class MySqlTlsIT {
  @TempDir private static Path folder;
  private static Database secure;
  private static Database plain;
  private static Certificates own;
  private static String trusted;
  private static String mistrusted;

  @BeforeAll
  static void start() throws Exception {
    own = Certificates.make(folder, "localhost");
    trusted = trusting(own.trustStore());
    mistrusted = trusting(Certificates.make(folder, "other").trustStore());
    secure =
        new Database(
            Database.Kind.MARIADB, "--ssl-cert=" + own.certificate(), "--ssl-key=" + own.key());
    plain = new Database(Database.Kind.MARIADB);
  }

  @AfterAll
  static void stop() throws Exception {
    secure.close();
    plain.close();
  }

  @ParameterizedTest
  @CsvSource({
    "mysql://127.0.0.1, '', tls, plain",
    "mysql://127.0.0.1, sslMode=PREFERRED, tls, plain",
    "mysql://127.0.0.1, useSSL=true&requireSSL=false, tls, plain",
    "mysql://127.0.0.1, useSSL=false, plain, plain",
    "mysql://127.0.0.1, sslMode=DISABLED, plain, plain",
    "mysql://127.0.0.1, requireSSL=true, tls, refused",
    "mysql://127.0.0.1, requiressl=YES, tls, refused",
    "mysql://127.0.0.1, requireSSL=ture, refused, refused",
    "mysql://127.0.0.1, useSSL=true, refused, refused",
    "mysql://127.0.0.1, useSSL=true&requireSSL=true, tls, refused",
    "mysql://127.0.0.1, useSSL=true&verifyServerCertificate=false, tls, refused",
    "mysql://127.0.0.1, sslMode=REQUIRED&useSSL=true, tls, refused",
    "mysql://127.0.0.1, sslMode=REQUIRED&tlsVersions=TLSv9, refused, refused",
    "mysql://127.0.0.1, sslMode=STRICT, refused, refused",
    "mysql://127.0.0.1, verifyServerCertificate=true, refused, refused",
    "mysql://127.0.0.1, verifyServerCertificate=true&TRUSTED, tls, refused",
    "mysql://127.0.0.1, sslMode=VERIFY_CA&TRUSTED, tls, refused",
    "mysql://127.0.0.1, sslMode=VERIFY_CA&STRANGE, refused, refused",
    "mysql://127.0.0.1, sslMode=VERIFY_IDENTITY&TRUSTED, refused, refused",
    "mysql://localhost, sslMode=VERIFY_IDENTITY&TRUSTED, tls, refused",
    "mysql://127.0.0.1, useSSL=true&serverSslCert=CERTIFICATE, refused, refused",
    "mysql://localhost, useSSL=true&serverSslCert=CERTIFICATE, tls, refused",
    "mariadb://127.0.0.1, '', plain, plain",
    "mariadb://127.0.0.1, requireSSL=true, tls, refused",
    "mariadb://127.0.0.1, sslMode=trust, tls, refused",
    "mariadb://127.0.0.1, useSSL=true, refused, refused",
  })
  void aConnectionIsAsSecureAsItsAddressAsks(
      String host, String parameters, String withTls, String without) {
    String url =
        "jdbc:%s:%%d/test?user=root&%s"
            .formatted(
                host,
                parameters
                    .replace("TRUSTED", trusted)
                    .replace("STRANGE", mistrusted)
                    .replace("CERTIFICATE", own.certificate().toString()));

    assertThat(outcome(url.formatted(secure.port()))).isEqualTo(withTls);
    assertThat(outcome(url.formatted(plain.port()))).isEqualTo(without);
  }

  @Test
  void noAddressLetsAStatementSendAFile() throws SQLException {
    plain.execute("CREATE TABLE lines_read (line TEXT)");
    try (Connection connection =
            MySqlDriver.connect(
                plain.url() + "?user=root&allowLocalInfile=true", new Properties());
        Statement statement = connection.createStatement()) {
      assertThatThrownBy(
              () ->
                  statement.execute(
                      "LOAD DATA LOCAL INFILE '" + own.key() + "' INTO TABLE lines_read"))
          .hasMessageContaining("Local infile is disabled");
    }
  }

  @Test
  void aSpecAndTheMetadataStoreDoNotConnectInPlainTextIfTlsIsRequired() throws Exception {
    String required = "?requireSSL=true";
    list(secure.url() + required);
    assertThatThrownBy(() -> list(plain.url() + required)).hasMessageContaining("ssl not enabled");
    sync(secure.withDruidTables().url() + required);
    assertThatThrownBy(() -> sync(plain.withDruidTables().url() + required))
        .hasMessageContaining("ssl not enabled");
  }

  private static void list(String url) throws IOException {
    String source =
        "'inputSource':{'type':'sql','sqls':['SELECT 1 id, 1 ts, 1 site, 1 litres'],"
            + "'database':{'connectorConfig':{'connectURI':'%s','user':'root'}}}".formatted(url);
    CompiledSpec spec =
        CompiledSpec.read(Gauges.spec("index_parallel", "weir", false, source, ""), folder);
    try (Splits splits = new Splits(spec.pipeline(), ConnectorContext.LOCAL)) {
      assertThat(splits.list(SplitList.Purpose.GLANCE).splits()).hasSize(1);
    }
  }

  private static void sync(String url) throws IOException {
    try (MetadataStore store = new MetadataStore(url, "root", () -> null, "druid")) {
      assertThat(
              new DruidMetadataSync(store, new LocalStorage(folder), Clock.systemUTC())
                  .sync(DruidMetadataSync.View.of(new Catalog("weir")), Set.of(), Set.of())
                  .complaint())
          .isNull();
    }
  }

  private static String outcome(String url) {
    try (Connection connection = MySqlDriver.connect(url, new Properties());
        Statement statement = connection.createStatement();
        ResultSet cipher = statement.executeQuery("SHOW SESSION STATUS LIKE 'Ssl_cipher'")) {
      cipher.next();
      return cipher.getString(2).isEmpty() ? "plain" : "tls";
    } catch (SQLException e) {
      return "refused";
    }
  }

  private static String trusting(Path store) {
    return "trustCertificateKeyStoreUrl=file:%s&trustCertificateKeyStorePassword=%s"
        .formatted(store, Certificates.PASSWORD);
  }
}
