"""An image of Debian's WordPress on MariaDB, with one post, whose address is fixed as WebArena's sites' are."""

from tests.docker_engine import debian_image

IMAGE, ADDRESS, LOGIN = "blog:1", "http://blog.example.org:7770", "editor:correct-horse"
PACKAGES = ("wordpress", "wordpress-theme-twentytwentythree", "mariadb-server", "php-cli", "php-mysql")
DATABASE = "mariadbd --user=mysql --skip-grant-tables & until mariadb -e 'select 1'; do sleep 0.2; done"
INSTALL = f"""set -e
mkdir -p /run/mysqld /usr/share/wordpress/login; chown mysql /run/mysqld
cat > /etc/wordpress/config-default.php <<'END'
<?php define('DB_NAME', 'blog'); define('DB_USER', 'root'); define('DB_PASSWORD', ''); define('DB_HOST', 'localhost');
define('WP_CONTENT_DIR', '/var/lib/wordpress/wp-content'); define('DISABLE_WP_CRON', true);
define('WP_HTTP_BLOCK_EXTERNAL', true); define('WP_HOME', '{ADDRESS}'); define('WP_SITEURL', '{ADDRESS}');
END
echo '<?php header("Location: /wp-login.php?redirect_to=/");' > /usr/share/wordpress/login/index.php
{DATABASE}
mariadb -e 'create database blog'
php <<'END'
<?php define('WP_INSTALLING', true); $_SERVER['HTTP_HOST'] = 'blog.example.org';
require '/usr/share/wordpress/wp-load.php'; require ABSPATH . 'wp-admin/includes/upgrade.php';
[$name, $password] = explode(':', '{LOGIN}');
wp_install('A blog', $name, 'editor@example.org', false, '', $password); update_option('show_avatars', 0);
END
mariadb-admin shutdown; wait
"""
SERVE = f"{DATABASE}; PHP_CLI_SERVER_WORKERS=3 exec php -S 0.0.0.0:80 -t /usr/share/wordpress"


def build(client):
    debian_image(client, "blog:packages", PACKAGES)
    installing = client.containers.run(
        "blog:packages", ["bash", "-c", INSTALL], detach=True, network_mode="none"
    )
    assert installing.wait()["StatusCode"] == 0, installing.logs().decode()[-2000:]
    installing.commit(*IMAGE.split(":"), conf={"Cmd": ["bash", "-c", SERVE]})
    installing.remove()
