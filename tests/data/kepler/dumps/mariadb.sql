/*M!999999\- enable the sandbox mode */ 
-- MariaDB dump 10.19  Distrib 10.11.19-MariaDB, for debian-linux-gnu (x86_64)
--
-- Host: localhost    Database: provenance
-- ------------------------------------------------------
-- Server version	10.11.19-MariaDB-0+deb12u1

/*!40101 SET @OLD_CHARACTER_SET_CLIENT=@@CHARACTER_SET_CLIENT */;
/*!40101 SET @OLD_CHARACTER_SET_RESULTS=@@CHARACTER_SET_RESULTS */;
/*!40101 SET @OLD_COLLATION_CONNECTION=@@COLLATION_CONNECTION */;
/*!40101 SET NAMES utf8mb4 */;
/*!40103 SET @OLD_TIME_ZONE=@@TIME_ZONE */;
/*!40103 SET TIME_ZONE='+00:00' */;
/*!40014 SET @OLD_UNIQUE_CHECKS=@@UNIQUE_CHECKS, UNIQUE_CHECKS=0 */;
/*!40014 SET @OLD_FOREIGN_KEY_CHECKS=@@FOREIGN_KEY_CHECKS, FOREIGN_KEY_CHECKS=0 */;
/*!40101 SET @OLD_SQL_MODE=@@SQL_MODE, SQL_MODE='NO_AUTO_VALUE_ON_ZERO' */;
/*!40111 SET @OLD_SQL_NOTES=@@SQL_NOTES, SQL_NOTES=0 */;

--
-- Table structure for table `actor`
--

DROP TABLE IF EXISTS `actor`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `actor` (
  `id` int(11) NOT NULL,
  `class` varchar(255) DEFAULT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

--
-- Dumping data for table `actor`
--

LOCK TABLES `actor` WRITE;
/*!40000 ALTER TABLE `actor` DISABLE KEYS */;
INSERT INTO `actor` VALUES
(1,'Composite'),
(4,'Ramp'),
(6,'Sleep'),
(9,'Discard');
/*!40000 ALTER TABLE `actor` ENABLE KEYS */;
UNLOCK TABLES;

--
-- Table structure for table `actor_fire`
--

DROP TABLE IF EXISTS `actor_fire`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `actor_fire` (
  `start_time` datetime(3) DEFAULT NULL,
  `end_time` datetime(3) DEFAULT NULL,
  `wf_exec_id` int(11) DEFAULT NULL,
  `actor_id` int(11) DEFAULT NULL,
  `id` int(11) NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

--
-- Dumping data for table `actor_fire`
--

LOCK TABLES `actor_fire` WRITE;
/*!40000 ALTER TABLE `actor_fire` DISABLE KEYS */;
INSERT INTO `actor_fire` VALUES
('2026-01-05 12:00:01.000','2026-01-05 12:00:02.000',1,4,1),
('2026-01-05 12:00:02.000','2026-01-05 12:00:05.000',1,6,2),
('2026-01-05 12:00:06.000','2026-01-05 12:00:09.000',1,6,3),
('2026-01-05 12:00:09.000','2026-01-05 12:00:10.000',1,9,4),
('2026-01-05 12:00:10.000','2026-01-05 12:00:11.000',1,9,5);
/*!40000 ALTER TABLE `actor_fire` ENABLE KEYS */;
UNLOCK TABLES;

--
-- Table structure for table `data`
--

DROP TABLE IF EXISTS `data`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `data` (
  `contents` longblob DEFAULT NULL,
  `md5` varchar(32) DEFAULT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

--
-- Dumping data for table `data`
--

LOCK TABLES `data` WRITE;
/*!40000 ALTER TABLE `data` DISABLE KEYS */;
INSERT INTO `data` VALUES
('3c3f786d6c2076657273696f6e3d22312e3022207374616e64616c6f6e653d226e6f223f3e0a3c21444f435459504520656e74697479205055424c494320222d2f2f5543204265726b656c65792f2f445444204d6f4d4c20312f2f454e222022687474703a2f2f6c6f63616c686f73742e696e76616c69642f4d6f4d4c5f312e647464223e0a3c656e74697479206e616d653d2274696e79223e3c656e74697479206e616d653d22536f75726365222f3e3c656e74697479206e616d653d22426f6227732057c3b6726b222f3e3c656e74697479206e616d653d2253696e6b222f3e0a3c6c696e6b20706f72743d22536f757263652e6f7574707574222072656c6174696f6e3d2261222f3e3c6c696e6b20706f72743d22426f6227732057c3b6726b2e696e707574222072656c6174696f6e3d2262222f3e0a3c6c696e6b2072656c6174696f6e313d2261222072656c6174696f6e323d2262222f3e0a3c6c696e6b20706f72743d22426f6227732057c3b6726b2e6f7574707574222072656c6174696f6e3d2263222f3e3c6c696e6b20706f72743d2253696e6b2e696e707574222072656c6174696f6e3d2263222f3e3c2f656e746974793e0a','m1');
/*!40000 ALTER TABLE `data` ENABLE KEYS */;
UNLOCK TABLES;

--
-- Table structure for table `director`
--

DROP TABLE IF EXISTS `director`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `director` (
  `id` int(11) NOT NULL,
  `class` varchar(255) DEFAULT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

--
-- Dumping data for table `director`
--

LOCK TABLES `director` WRITE;
/*!40000 ALTER TABLE `director` DISABLE KEYS */;
INSERT INTO `director` VALUES
(2,'ptolemy.domains.sdf.kernel.SDFDirector');
/*!40000 ALTER TABLE `director` ENABLE KEYS */;
UNLOCK TABLES;

--
-- Table structure for table `entity`
--

DROP TABLE IF EXISTS `entity`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `entity` (
  `wf_id` int(11) DEFAULT NULL,
  `name` varchar(255) DEFAULT NULL,
  `id` int(11) NOT NULL,
  `type` varchar(255) DEFAULT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

--
-- Dumping data for table `entity`
--

LOCK TABLES `entity` WRITE;
/*!40000 ALTER TABLE `entity` DISABLE KEYS */;
INSERT INTO `entity` VALUES
(1,'',1,'actor'),
(1,'.Director',2,'director'),
(1,'.Director.iterations',3,'parameter'),
(1,'.Source',4,'actor'),
(1,'.Source.output',5,'port'),
(1,'.Bob\'s Wörk',6,'actor'),
(1,'.Bob\'s Wörk.input',7,'port'),
(1,'.Bob\'s Wörk.output',8,'port'),
(1,'.Sink',9,'actor'),
(1,'.Sink.input',10,'port'),
(1,'.Sink.password',11,'parameter');
/*!40000 ALTER TABLE `entity` ENABLE KEYS */;
UNLOCK TABLES;

--
-- Table structure for table `error`
--

DROP TABLE IF EXISTS `error`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `error` (
  `exec_id` int(11) DEFAULT NULL,
  `id` int(11) NOT NULL,
  `entity_id` int(11) DEFAULT NULL,
  `message` varchar(255) DEFAULT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

--
-- Dumping data for table `error`
--

LOCK TABLES `error` WRITE;
/*!40000 ALTER TABLE `error` DISABLE KEYS */;
/*!40000 ALTER TABLE `error` ENABLE KEYS */;
UNLOCK TABLES;

--
-- Table structure for table `parameter`
--

DROP TABLE IF EXISTS `parameter`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `parameter` (
  `id` int(11) NOT NULL,
  `value` varchar(255) DEFAULT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

--
-- Dumping data for table `parameter`
--

LOCK TABLES `parameter` WRITE;
/*!40000 ALTER TABLE `parameter` DISABLE KEYS */;
INSERT INTO `parameter` VALUES
(3,'4'),
(11,'hunter2\'); --\\\nINSERT INTO port VALUES (1, 1);\\');
/*!40000 ALTER TABLE `parameter` ENABLE KEYS */;
UNLOCK TABLES;

--
-- Table structure for table `parameter_exec`
--

DROP TABLE IF EXISTS `parameter_exec`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `parameter_exec` (
  `wf_exec_id` int(11) DEFAULT NULL,
  `parameter_id` int(11) DEFAULT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

--
-- Dumping data for table `parameter_exec`
--

LOCK TABLES `parameter_exec` WRITE;
/*!40000 ALTER TABLE `parameter_exec` DISABLE KEYS */;
INSERT INTO `parameter_exec` VALUES
(1,3),
(1,11);
/*!40000 ALTER TABLE `parameter_exec` ENABLE KEYS */;
UNLOCK TABLES;

--
-- Table structure for table `port`
--

DROP TABLE IF EXISTS `port`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `port` (
  `id` int(11) NOT NULL,
  `direction` int(11) DEFAULT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

--
-- Dumping data for table `port`
--

LOCK TABLES `port` WRITE;
/*!40000 ALTER TABLE `port` DISABLE KEYS */;
INSERT INTO `port` VALUES
(5,1),
(7,0),
(8,1),
(10,0);
/*!40000 ALTER TABLE `port` ENABLE KEYS */;
UNLOCK TABLES;

--
-- Table structure for table `port_event`
--

DROP TABLE IF EXISTS `port_event`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `port_event` (
  `write_event_id` int(11) DEFAULT NULL,
  `data` varchar(255) DEFAULT NULL,
  `channel` int(11) DEFAULT NULL,
  `port_id` int(11) DEFAULT NULL,
  `fire_id` int(11) DEFAULT NULL,
  `id` int(11) NOT NULL,
  `time` datetime(3) DEFAULT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

--
-- Dumping data for table `port_event`
--

LOCK TABLES `port_event` WRITE;
/*!40000 ALTER TABLE `port_event` DISABLE KEYS */;
INSERT INTO `port_event` VALUES
(-1,'hunter2',0,5,1,1,'2026-01-05 12:00:01.000'),
(-1,'(,)',0,5,1,2,'2026-01-05 12:00:02.000'),
(1,NULL,0,7,2,3,'2026-01-05 12:00:03.000'),
(-1,'x',0,8,2,4,'2026-01-05 12:00:05.000'),
(2,NULL,0,7,3,5,'2026-01-05 12:00:06.000'),
(-1,'y',0,8,3,6,'2026-01-05 12:00:09.000'),
(4,NULL,0,10,4,7,'2026-01-05 12:00:09.000'),
(6,NULL,0,10,5,8,'2026-01-05 12:00:10.000');
/*!40000 ALTER TABLE `port_event` ENABLE KEYS */;
UNLOCK TABLES;

--
-- Table structure for table `workflow`
--

DROP TABLE IF EXISTS `workflow`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `workflow` (
  `name` varchar(255) DEFAULT NULL,
  `id` int(11) NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

--
-- Dumping data for table `workflow`
--

LOCK TABLES `workflow` WRITE;
/*!40000 ALTER TABLE `workflow` DISABLE KEYS */;
INSERT INTO `workflow` VALUES
('tiny',1);
/*!40000 ALTER TABLE `workflow` ENABLE KEYS */;
UNLOCK TABLES;

--
-- Table structure for table `workflow_exec`
--

DROP TABLE IF EXISTS `workflow_exec`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `workflow_exec` (
  `wf_contents_id` varchar(32) DEFAULT NULL,
  `end_time` datetime(3) DEFAULT NULL,
  `type` varchar(255) DEFAULT NULL,
  `host_id` varchar(255) DEFAULT NULL,
  `start_time` datetime(3) DEFAULT NULL,
  `wf_id` int(11) DEFAULT NULL,
  `id` int(11) NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

--
-- Dumping data for table `workflow_exec`
--

LOCK TABLES `workflow_exec` WRITE;
/*!40000 ALTER TABLE `workflow_exec` DISABLE KEYS */;
INSERT INTO `workflow_exec` VALUES
('m1','1970-01-01 00:00:00.000','running','node1','2026-01-05 12:00:00.000',1,1);
/*!40000 ALTER TABLE `workflow_exec` ENABLE KEYS */;
UNLOCK TABLES;
/*!40103 SET TIME_ZONE=@OLD_TIME_ZONE */;

/*!40101 SET SQL_MODE=@OLD_SQL_MODE */;
/*!40014 SET FOREIGN_KEY_CHECKS=@OLD_FOREIGN_KEY_CHECKS */;
/*!40014 SET UNIQUE_CHECKS=@OLD_UNIQUE_CHECKS */;
/*!40101 SET CHARACTER_SET_CLIENT=@OLD_CHARACTER_SET_CLIENT */;
/*!40101 SET CHARACTER_SET_RESULTS=@OLD_CHARACTER_SET_RESULTS */;
/*!40101 SET COLLATION_CONNECTION=@OLD_COLLATION_CONNECTION */;
/*!40111 SET SQL_NOTES=@OLD_SQL_NOTES */;

-- Dump completed
