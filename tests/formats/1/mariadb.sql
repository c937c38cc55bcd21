/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `rankwire_boards` (
  `id` varchar(255) CHARACTER SET utf8mb4 COLLATE utf8mb4_nopad_bin NOT NULL,
  `born` bigint(20) NOT NULL,
  `incarnation` bigint(20) NOT NULL,
  `edited` bigint(20) NOT NULL,
  `version` bigint(20) NOT NULL,
  `pruned` bigint(20) NOT NULL,
  `settings` longtext CHARACTER SET utf8mb4 COLLATE utf8mb4_general_ci DEFAULT NULL,
  PRIMARY KEY (`id`),
  KEY `rankwire_boards_by_incarnation` (`incarnation`),
  KEY `rankwire_boards_by_edit` (`edited`)
) ENGINE=InnoDB DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `rankwire_boards` VALUES
('cleared',1799080913451707,1799080913883025,1799080913883025,1799080913890512,1799080913726132,'{\"structure\":{\"order\":\"HighestFirst\",\"ties\":\"Earliest\",\"decimals\":3,\"tiebreakers\":[],\"windows\":[{\"key\":\"all\",\"kind\":\"AllTime\",\"keep_periods\":null}],\"time_zone\":\"UTC\",\"segment_by\":[]},\"title\":null,\"metadata\":null,\"visibility\":\"Private\",\"players\":null,\"opens_at\":null,\"closes_at\":null,\"keep_events\":null}'),
('default',1,1,1,1799080913835864,0,'{\"structure\":{\"order\":\"HighestFirst\",\"ties\":\"Earliest\",\"decimals\":3,\"tiebreakers\":[],\"windows\":[{\"key\":\"all\",\"kind\":\"AllTime\",\"keep_periods\":null}],\"time_zone\":\"UTC\",\"segment_by\":[]},\"title\":null,\"metadata\":null,\"visibility\":\"Private\",\"players\":null,\"opens_at\":null,\"closes_at\":null,\"keep_events\":null}'),
('deleted',1799080913458138,1799080913895867,1799080913895867,1799080913895867,0,NULL),
('hot',1799080913445049,1799080913445049,1799080913445049,1799080913835864,0,'{\"structure\":{\"order\":\"HighestFirst\",\"ties\":\"Earliest\",\"decimals\":0,\"tiebreakers\":[],\"windows\":[{\"key\":\"recent\",\"kind\":{\"Rolling\":2592000000000},\"keep_periods\":null},{\"key\":\"trend\",\"kind\":{\"HalfLife\":31536000000000},\"keep_periods\":null}],\"time_zone\":\"UTC\",\"segment_by\":[\"region\"]},\"title\":null,\"metadata\":null,\"visibility\":\"Private\",\"players\":null,\"opens_at\":null,\"closes_at\":null,\"keep_events\":null}'),
('laps',1799080913436923,1799080913436923,1799080913436923,1799080913835864,0,'{\"structure\":{\"order\":\"LowestFirst\",\"ties\":\"Dense\",\"decimals\":3,\"tiebreakers\":[{\"name\":\"faults\",\"order\":\"LowestFirst\"}],\"windows\":[{\"key\":\"all\",\"kind\":\"AllTime\",\"keep_periods\":null}],\"time_zone\":\"UTC\",\"segment_by\":[]},\"title\":null,\"metadata\":null,\"visibility\":\"Public\",\"players\":{\"operators\":[\"Best\"],\"min_value\":\"10\",\"max_value\":\"100\",\"writes_per_minute\":60},\"opens_at\":1765368000000000,\"closes_at\":null,\"keep_events\":null}'),
('sales',1799080913427149,1799080913427149,1799080913427149,1799080913866758,0,'{\"structure\":{\"order\":\"HighestFirst\",\"ties\":\"Shared\",\"decimals\":2,\"tiebreakers\":[],\"windows\":[{\"key\":\"all\",\"kind\":\"AllTime\",\"keep_periods\":null},{\"key\":\"month\",\"kind\":{\"Calendar\":\"Month\"},\"keep_periods\":1000},{\"key\":\"shift\",\"kind\":{\"Cron\":\"0 9 * * MON\"},\"keep_periods\":null}],\"time_zone\":\"Europe/Berlin\",\"segment_by\":[\"region\",\"team\"]},\"title\":\"Sales\",\"metadata\":\"{\\\"currency\\\":\\\"EUR\\\"}\",\"visibility\":\"Private\",\"players\":null,\"opens_at\":null,\"closes_at\":null,\"keep_events\":315360000000000}');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `rankwire_chores` (
  `kind` smallint(6) NOT NULL,
  `seq` bigint(20) NOT NULL,
  `user_id` varchar(255) CHARACTER SET utf8mb4 COLLATE utf8mb4_nopad_bin NOT NULL,
  `due` bigint(20) NOT NULL,
  PRIMARY KEY (`kind`,`seq`,`user_id`),
  KEY `rankwire_chores_by_due` (`due`)
) ENGINE=InnoDB DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `rankwire_chores` VALUES
(0,0,'',1799080973912839),
(3,1799080913427149,'',1801436400000000),
(2,1799080913427149,'',2114440914481441);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `rankwire_credentials` (
  `id` varchar(255) CHARACTER SET utf8mb4 COLLATE utf8mb4_nopad_bin NOT NULL,
  `body` longtext CHARACTER SET utf8mb4 COLLATE utf8mb4_general_ci NOT NULL,
  `edited` bigint(20) NOT NULL,
  PRIMARY KEY (`id`),
  KEY `rankwire_credentials_by_edit` (`edited`)
) ENGINE=InnoDB DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `rankwire_credentials` VALUES
('cutoff:EC4GnDcgVFqi1XxCgptzubPU','{\"Cutoff\":{\"seq\":1799080913957545,\"time\":1799080913957544}}',1799080913957546),
('cutoff:lz9oGU_wILjw_L7R4n5jkKhJ','{\"Cutoff\":{\"seq\":1799080913835861,\"time\":1799080913835849}}',1799080913835863),
('key_qPQtVBGoa56S','{\"PublicKey\":[155,80,236,165,113,147,100,133,134,56,149,81,248,208,41,29,141,192,247,141,104,13,5,39,225,89,156,179,248,60,32,81]}',1799080913927511),
('token_664412acba378','{\"Token\":{\"token\":{\"id\":\"token_664412acba378\",\"rights\":{\"role\":\"Writer\",\"boards\":[\"sales\"]},\"label\":\"Backend\",\"issued\":{\"Here\":1799080913904504}},\"digest\":[165,164,15,5,140,90,243,161,85,62,69,202,7,144,244,87,41,12,143,229,41,110,211,166,213,125,170,234,200,224,105,108]}}',1799080913904505),
('token_664412acbe134','{\"Token\":{\"token\":{\"id\":\"token_664412acbe134\",\"rights\":{\"role\":\"Reader\",\"boards\":[\"sales\"],\"segments\":[{\"attribute\":\"region\",\"value\":\"east\"}]},\"issued\":{\"Here\":1799080913920308}},\"digest\":[229,206,18,171,180,170,210,22,154,30,179,117,235,39,222,240,187,119,191,241,227,30,64,133,175,54,111,246,232,124,145,64]}}',1799080913920309),
('token_664412acc225f','\"Revoked\"',1799080913952710);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `rankwire_entries` (
  `user_id` varchar(255) CHARACTER SET utf8mb4 COLLATE utf8mb4_nopad_bin NOT NULL,
  `board` bigint(20) NOT NULL,
  `window_no` smallint(6) NOT NULL,
  `period` bigint(20) NOT NULL,
  `score` bigint(20) NOT NULL,
  `reached` bigint(20) NOT NULL,
  `since` bigint(20) NOT NULL,
  `increments` bigint(20) NOT NULL,
  `achieved_at` bigint(20) NOT NULL,
  `score_high` bigint(20) DEFAULT NULL,
  `tiebreaks` longtext CHARACTER SET utf8mb4 COLLATE utf8mb4_general_ci DEFAULT NULL,
  `metadata` longtext CHARACTER SET utf8mb4 COLLATE utf8mb4_general_ci DEFAULT NULL,
  `segment0` varchar(255) CHARACTER SET utf8mb4 COLLATE utf8mb4_nopad_bin DEFAULT NULL,
  `segment1` varchar(255) CHARACTER SET utf8mb4 COLLATE utf8mb4_nopad_bin DEFAULT NULL,
  `segment2` varchar(255) CHARACTER SET utf8mb4 COLLATE utf8mb4_nopad_bin DEFAULT NULL,
  `segment3` varchar(255) CHARACTER SET utf8mb4 COLLATE utf8mb4_nopad_bin DEFAULT NULL,
  PRIMARY KEY (`user_id`,`board`,`window_no`,`period`),
  KEY `rankwire_entries_by_slot` (`board`,`window_no`,`period`,`user_id`),
  KEY `rankwire_entries_by_segment0` (`segment0`,`board`,`window_no`,`period`,`user_id`),
  KEY `rankwire_entries_by_segment1` (`segment1`,`board`,`window_no`,`period`,`user_id`),
  KEY `rankwire_entries_by_segment2` (`segment2`,`board`,`window_no`,`period`,`user_id`),
  KEY `rankwire_entries_by_segment3` (`segment3`,`board`,`window_no`,`period`,`user_id`)
) ENGINE=InnoDB DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `rankwire_entries` VALUES
('hidden',1,0,0,5000,1799080913694678,1799080913694678,0,1799080913694677,NULL,NULL,NULL,NULL,NULL,NULL,NULL),
('hidden',1799080913427149,0,0,11125,1799080913707924,1799080913700688,0,1768046400000000,NULL,NULL,NULL,'east','red',NULL,NULL),
('hidden',1799080913427149,1,1764543600000000,10025,1799080913700688,1799080913700688,0,1765368000000000,NULL,NULL,'{\"deal\":\"D1\"}','east','red',NULL,NULL),
('hidden',1799080913427149,1,1767222000000000,1100,1799080913707924,1799080913707924,0,1768046400000000,NULL,NULL,NULL,'east','red',NULL,NULL),
('hidden',1799080913427149,2,1765180800000000,10025,1799080913700688,1799080913700688,0,1765368000000000,NULL,NULL,'{\"deal\":\"D1\"}','east','red',NULL,NULL),
('hidden',1799080913427149,2,1767600000000000,1100,1799080913707924,1799080913707924,0,1768046400000000,NULL,NULL,NULL,'east','red',NULL,NULL),
('hidden',1799080913436923,0,0,61500,1799080913714834,1799080913714834,0,1799080913714833,NULL,'[1000]',NULL,NULL,NULL,NULL,NULL),
('hidden',1799080913445049,0,0,11,1799080913720296,1799080913720296,1,1799080913720295,NULL,NULL,NULL,'east',NULL,NULL,NULL),
('hidden',1799080913445049,1,0,4609082900953530596,1799080913720296,1799080913720296,0,1799080913720295,60,NULL,NULL,'east',NULL,NULL,NULL),
('maria',1,0,0,9223372036854775807,1799080913795657,1799080913473942,0,1799080913795656,NULL,NULL,NULL,NULL,NULL,NULL,NULL),
('maria',1799080913427149,0,0,11225,1799080913500630,1799080913481442,0,1768046400000000,NULL,NULL,NULL,'west','red',NULL,NULL),
('maria',1799080913427149,1,1764543600000000,10025,1799080913481442,1799080913481442,0,1765368000000000,NULL,NULL,'{\"deal\":\"D1\"}','east','red',NULL,NULL),
('maria',1799080913427149,1,1767222000000000,1200,1799080913500630,1799080913500630,0,1768046400000000,NULL,NULL,NULL,'east','red',NULL,NULL),
('maria',1799080913427149,2,1765180800000000,10025,1799080913481442,1799080913481442,0,1765368000000000,NULL,NULL,'{\"deal\":\"D1\"}','east','red',NULL,NULL),
('maria',1799080913427149,2,1767600000000000,1200,1799080913500630,1799080913500630,0,1768046400000000,NULL,NULL,NULL,'east','red',NULL,NULL),
('maria',1799080913436923,0,0,61500,1799080913512366,1799080913512366,0,1799080913512365,NULL,'[0]',NULL,NULL,NULL,NULL,NULL),
('maria',1799080913445049,0,0,12,1799080913519325,1799080913519325,1,1799080913519324,NULL,NULL,NULL,'west',NULL,NULL,NULL),
('maria',1799080913445049,1,0,4609665090175478080,1799080913519325,1799080913519325,0,1799080913519324,60,NULL,NULL,'west',NULL,NULL,NULL),
('odd',1,0,0,5000,1799080913645143,1799080913645143,0,1799080913645142,NULL,NULL,NULL,NULL,NULL,NULL,NULL),
('odd',1799080913427149,0,0,10925,1799080913658944,1799080913651523,0,1768046400000000,NULL,NULL,NULL,'west','red',NULL,NULL),
('odd',1799080913427149,1,1764543600000000,10025,1799080913651523,1799080913651523,0,1765368000000000,NULL,NULL,'{\"deal\":\"D1\"}','west','red',NULL,NULL),
('odd',1799080913427149,1,1767222000000000,900,1799080913658944,1799080913658944,0,1768046400000000,NULL,NULL,NULL,'west','red',NULL,NULL),
('odd',1799080913427149,2,1765180800000000,10025,1799080913651523,1799080913651523,0,1765368000000000,NULL,NULL,'{\"deal\":\"D1\"}','west','red',NULL,NULL),
('odd',1799080913427149,2,1767600000000000,900,1799080913658944,1799080913658944,0,1768046400000000,NULL,NULL,NULL,'west','red',NULL,NULL),
('odd',1799080913436923,0,0,61500,1799080913665411,1799080913665411,0,1799080913665410,NULL,'[1000]',NULL,NULL,NULL,NULL,NULL),
('odd',1799080913445049,0,0,9,1799080913671309,1799080913671309,1,1799080913671308,NULL,NULL,NULL,'west',NULL,NULL,NULL),
('odd',1799080913445049,1,0,4607918522442273727,1799080913671309,1799080913671309,0,1799080913671308,60,NULL,NULL,'west',NULL,NULL,NULL),
('zoe',1,0,0,12000,1799080913802698,1799080913596407,0,1799080913802697,NULL,NULL,NULL,NULL,NULL,NULL,NULL),
('zoe',1799080913436923,0,0,61500,1799080913616701,1799080913616701,0,1799080913616700,NULL,'[1000]',NULL,NULL,NULL,NULL,NULL),
('zoe',1799080913445049,0,0,3,1799080913622407,1799080913622407,1,1799080913622406,NULL,NULL,NULL,'west',NULL,NULL,NULL),
('zoe',1799080913445049,1,0,4609665090191306848,1799080913622407,1799080913622407,0,1799080913622406,58,NULL,NULL,'west',NULL,NULL,NULL),
('zoe',1799080913883025,0,0,2000,1799080913890511,1799080913890511,0,1799080913890510,NULL,NULL,NULL,NULL,NULL,NULL,NULL),
('雪碧',1,0,0,5000,1799080913548005,1799080913548005,0,1799080913548004,NULL,NULL,NULL,NULL,NULL,NULL,NULL),
('雪碧',1799080913427149,0,0,10025,1799080913554363,1799080913554363,0,1765368000000000,NULL,NULL,'{\"deal\":\"D1\"}','east','red',NULL,NULL),
('雪碧',1799080913427149,1,1764543600000000,10025,1799080913554363,1799080913554363,0,1765368000000000,NULL,NULL,'{\"deal\":\"D1\"}','east','red',NULL,NULL),
('雪碧',1799080913427149,2,1765180800000000,10025,1799080913554363,1799080913554363,0,1765368000000000,NULL,NULL,'{\"deal\":\"D1\"}','east','red',NULL,NULL),
('雪碧',1799080913436923,0,0,61500,1799080913568226,1799080913568226,0,1799080913568225,NULL,'[1000]',NULL,NULL,NULL,NULL,NULL),
('雪碧',1799080913445049,0,0,5,1799080913574208,1799080913574208,1,1799080913574207,NULL,NULL,NULL,'east',NULL,NULL,NULL),
('雪碧',1799080913445049,1,0,4608500711682029190,1799080913574208,1799080913574208,0,1799080913574207,59,NULL,NULL,'east',NULL,NULL,NULL);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `rankwire_events` (
  `board` bigint(20) NOT NULL,
  `id` bigint(20) NOT NULL,
  `user_id` varchar(255) CHARACTER SET utf8mb4 COLLATE utf8mb4_nopad_bin NOT NULL,
  `kind` smallint(6) NOT NULL,
  `happened_at` bigint(20) NOT NULL,
  `recorded_at` bigint(20) NOT NULL,
  `voided` tinyint(1) NOT NULL,
  `amount` bigint(20) DEFAULT NULL,
  `tiebreaks` longtext CHARACTER SET utf8mb4 COLLATE utf8mb4_general_ci DEFAULT NULL,
  `score` bigint(20) DEFAULT NULL,
  `metadata` longtext CHARACTER SET utf8mb4 COLLATE utf8mb4_general_ci DEFAULT NULL,
  `token_id` longtext CHARACTER SET utf8mb4 COLLATE utf8mb4_general_ci DEFAULT NULL,
  `voids` bigint(20) DEFAULT NULL,
  `removed` longtext CHARACTER SET utf8mb4 COLLATE utf8mb4_general_ci DEFAULT NULL,
  PRIMARY KEY (`board`,`id`),
  KEY `rankwire_events_by_user` (`user_id`,`board`,`id`)
) ENGINE=InnoDB DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `rankwire_events` VALUES
(1,1799080913473942,'maria',1,1799080913473941,1799080913473941,0,5000,NULL,5000,NULL,NULL,NULL,NULL),
(1,1799080913548005,'雪碧',1,1799080913548004,1799080913548004,0,5000,NULL,5000,NULL,NULL,NULL,NULL),
(1,1799080913596407,'zoe',1,1799080913596406,1799080913596406,0,5000,NULL,5000,NULL,NULL,NULL,NULL),
(1,1799080913645143,'odd',1,1799080913645142,1799080913645142,0,5000,NULL,5000,NULL,NULL,NULL,NULL),
(1,1799080913694678,'hidden',1,1799080913694677,1799080913694677,0,5000,NULL,5000,NULL,NULL,NULL,NULL),
(1,1799080913795657,'maria',1,1799080913795656,1799080913795656,0,9223372036854775807,NULL,9223372036854775807,NULL,NULL,NULL,NULL),
(1,1799080913802698,'zoe',0,1799080913802697,1799080913802697,0,7000,NULL,12000,NULL,NULL,NULL,NULL),
(1799080913427149,1799080913481442,'maria',0,1765368000000000,1799080913481441,0,10025,NULL,10025,'{\"deal\":\"D1\"}',NULL,NULL,NULL),
(1799080913427149,1799080913500630,'maria',0,1768046400000000,1799080913500629,0,1200,NULL,11225,NULL,NULL,NULL,NULL),
(1799080913427149,1799080913554363,'雪碧',0,1765368000000000,1799080913554362,0,10025,NULL,10025,'{\"deal\":\"D1\"}',NULL,NULL,NULL),
(1799080913427149,1799080913561239,'雪碧',0,1768046400000000,1799080913561238,1,500,NULL,10525,NULL,NULL,NULL,NULL),
(1799080913427149,1799080913602613,'zoe',0,1765368000000000,1799080913602612,0,10025,NULL,10025,'{\"deal\":\"D1\"}',NULL,NULL,NULL),
(1799080913427149,1799080913609681,'zoe',0,1768046400000000,1799080913609680,0,300,NULL,10325,NULL,NULL,NULL,NULL),
(1799080913427149,1799080913651523,'odd',0,1765368000000000,1799080913651522,0,10025,NULL,10025,'{\"deal\":\"D1\"}',NULL,NULL,NULL),
(1799080913427149,1799080913658944,'odd',0,1768046400000000,1799080913658943,0,900,NULL,10925,NULL,NULL,NULL,NULL),
(1799080913427149,1799080913700688,'hidden',0,1765368000000000,1799080913700687,0,10025,NULL,10025,'{\"deal\":\"D1\"}',NULL,NULL,NULL),
(1799080913427149,1799080913707924,'hidden',0,1768046400000000,1799080913707923,0,1100,NULL,11125,NULL,NULL,NULL,NULL),
(1799080913427149,1799080913857666,'雪碧',4,1799080913857659,1799080913857659,0,500,NULL,10025,NULL,NULL,1799080913561239,NULL),
(1799080913427149,1799080913866757,'zoe',3,1799080913866746,1799080913866746,0,NULL,NULL,NULL,NULL,NULL,NULL,'{\"since\":1799080913602613,\"segments\":[[0,0,[\"west\",\"red\",null,null]],[1,1764543600000000,[\"west\",\"red\",null,null]],[1,1767222000000000,[\"west\",\"red\",null,null]],[2,1765180800000000,[\"west\",\"red\",null,null]],[2,1767600000000000,[\"west\",\"red\",null,null]]]}'),
(1799080913436923,1799080913512366,'maria',2,1799080913512365,1799080913512365,0,61500,'[0]',61500,NULL,NULL,NULL,NULL),
(1799080913436923,1799080913568226,'雪碧',2,1799080913568225,1799080913568225,0,61500,'[1000]',61500,NULL,NULL,NULL,NULL),
(1799080913436923,1799080913616701,'zoe',2,1799080913616700,1799080913616700,0,61500,'[1000]',61500,NULL,NULL,NULL,NULL),
(1799080913436923,1799080913665411,'odd',2,1799080913665410,1799080913665410,0,61500,'[1000]',61500,NULL,NULL,NULL,NULL),
(1799080913436923,1799080913714834,'hidden',2,1799080913714833,1799080913714833,0,61500,'[1000]',61500,NULL,NULL,NULL,NULL),
(1799080913445049,1799080913519325,'maria',0,1799080913519324,1799080913519324,0,12,NULL,12,NULL,NULL,NULL,NULL),
(1799080913445049,1799080913574208,'雪碧',0,1799080913574207,1799080913574207,0,5,NULL,5,NULL,NULL,NULL,NULL),
(1799080913445049,1799080913622407,'zoe',0,1799080913622406,1799080913622406,0,3,NULL,3,NULL,NULL,NULL,NULL),
(1799080913445049,1799080913671309,'odd',0,1799080913671308,1799080913671308,0,9,NULL,9,NULL,NULL,NULL,NULL),
(1799080913445049,1799080913720296,'hidden',0,1799080913720295,1799080913720295,0,11,NULL,11,NULL,NULL,NULL,NULL),
(1799080913883025,1799080913890511,'zoe',0,1799080913890510,1799080913890510,0,2000,NULL,2000,NULL,NULL,NULL,NULL);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `rankwire_expiries` (
  `user_id` varchar(255) CHARACTER SET utf8mb4 COLLATE utf8mb4_nopad_bin NOT NULL,
  `board` bigint(20) NOT NULL,
  `event` bigint(20) NOT NULL,
  `window_no` smallint(6) NOT NULL,
  `due` bigint(20) NOT NULL,
  `amount` bigint(20) NOT NULL,
  `tiebreaks` longtext CHARACTER SET utf8mb4 COLLATE utf8mb4_general_ci DEFAULT NULL,
  PRIMARY KEY (`user_id`,`board`,`event`,`window_no`),
  KEY `rankwire_expiries_by_due` (`due`)
) ENGINE=InnoDB DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `rankwire_expiries` VALUES
('hidden',1799080913445049,1799080913720296,0,1801672913720295,11,NULL),
('maria',1799080913445049,1799080913519325,0,1801672913519324,12,NULL),
('odd',1799080913445049,1799080913671309,0,1801672913671308,9,NULL),
('zoe',1799080913445049,1799080913622407,0,1801672913622406,3,NULL),
('雪碧',1799080913445049,1799080913574208,0,1801672913574207,5,NULL);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `rankwire_head` (
  `id` smallint(6) NOT NULL,
  `instance` varchar(255) CHARACTER SET utf8mb4 COLLATE utf8mb4_nopad_bin NOT NULL,
  `seq` bigint(20) NOT NULL,
  `clock` bigint(20) NOT NULL,
  `epoch` bigint(20) NOT NULL,
  `catalog` bigint(20) NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `rankwire_head` VALUES
(1,'d71233ac31ad',1799080913957547,1799080913957544,0,1799080913957547);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `rankwire_journal` (
  `board` bigint(20) NOT NULL,
  `version` bigint(20) NOT NULL,
  `previous` bigint(20) NOT NULL,
  `touched` longtext CHARACTER SET utf8mb4 COLLATE utf8mb4_general_ci NOT NULL,
  PRIMARY KEY (`board`,`version`),
  KEY `rankwire_journal_by_version` (`version`)
) ENGINE=InnoDB DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `rankwire_journal` VALUES
(1,1799080913473943,1,'{\"0.0\":[\"maria\"]}'),
(1,1799080913548006,1799080913473943,'{\"0.0\":[\"雪碧\"]}'),
(1,1799080913596408,1799080913548006,'{\"0.0\":[\"zoe\"]}'),
(1,1799080913645144,1799080913596408,'{\"0.0\":[\"odd\"]}'),
(1,1799080913694679,1799080913645144,'{\"0.0\":[\"hidden\"]}'),
(1,1799080913742829,1799080913694679,'{\"0.0\":[\"erased\"]}'),
(1,1799080913795658,1799080913742829,'{\"0.0\":[\"maria\"]}'),
(1,1799080913802699,1799080913795658,'{\"0.0\":[\"zoe\"]}'),
(1,1799080913812894,1799080913802699,'{\"0.0\":[\"maria\"]}'),
(1,1799080913821132,1799080913812894,'{\"0.0\":[\"hidden\"]}'),
(1,1799080913835864,1799080913821132,'{\"0.0\":[\"erased\"]}'),
(1799080913427149,1799080913481449,1799080913427149,'{\"0.0\":[\"maria\"],\"0.0.0\":[\"east\"],\"0.0.0.east\":[\"maria\"],\"0.0.1\":[\"red\"],\"0.0.1.red\":[\"maria\"],\"1.1764543600000000\":[\"maria\"],\"1.1764543600000000.0\":[\"east\"],\"1.1764543600000000.0.east\":[\"maria\"],\"1.1764543600000000.1\":[\"red\"],\"1.1764543600000000.1.red\":[\"maria\"],\"2.1765180800000000\":[\"maria\"],\"2.1765180800000000.0\":[\"east\"],\"2.1765180800000000.0.east\":[\"maria\"],\"2.1765180800000000.1\":[\"red\"],\"2.1765180800000000.1.red\":[\"maria\"]}'),
(1799080913427149,1799080913500637,1799080913481449,'{\"0.0\":[\"maria\"],\"0.0.0\":[\"east\"],\"0.0.0.east\":[\"maria\"],\"0.0.1\":[\"red\"],\"0.0.1.red\":[\"maria\"],\"1.1767222000000000\":[\"maria\"],\"1.1767222000000000.0\":[\"east\"],\"1.1767222000000000.0.east\":[\"maria\"],\"1.1767222000000000.1\":[\"red\"],\"1.1767222000000000.1.red\":[\"maria\"],\"2.1767600000000000\":[\"maria\"],\"2.1767600000000000.0\":[\"east\"],\"2.1767600000000000.0.east\":[\"maria\"],\"2.1767600000000000.1\":[\"red\"],\"2.1767600000000000.1.red\":[\"maria\"]}'),
(1799080913427149,1799080913554370,1799080913500637,'{\"0.0\":[\"雪碧\"],\"0.0.0\":[\"east\"],\"0.0.0.east\":[\"雪碧\"],\"0.0.1\":[\"red\"],\"0.0.1.red\":[\"雪碧\"],\"1.1764543600000000\":[\"雪碧\"],\"1.1764543600000000.0\":[\"east\"],\"1.1764543600000000.0.east\":[\"雪碧\"],\"1.1764543600000000.1\":[\"red\"],\"1.1764543600000000.1.red\":[\"雪碧\"],\"2.1765180800000000\":[\"雪碧\"],\"2.1765180800000000.0\":[\"east\"],\"2.1765180800000000.0.east\":[\"雪碧\"],\"2.1765180800000000.1\":[\"red\"],\"2.1765180800000000.1.red\":[\"雪碧\"]}'),
(1799080913427149,1799080913561246,1799080913554370,'{\"0.0\":[\"雪碧\"],\"0.0.0\":[\"east\"],\"0.0.0.east\":[\"雪碧\"],\"0.0.1\":[\"red\"],\"0.0.1.red\":[\"雪碧\"],\"1.1767222000000000\":[\"雪碧\"],\"1.1767222000000000.0\":[\"east\"],\"1.1767222000000000.0.east\":[\"雪碧\"],\"1.1767222000000000.1\":[\"red\"],\"1.1767222000000000.1.red\":[\"雪碧\"],\"2.1767600000000000\":[\"雪碧\"],\"2.1767600000000000.0\":[\"east\"],\"2.1767600000000000.0.east\":[\"雪碧\"],\"2.1767600000000000.1\":[\"red\"],\"2.1767600000000000.1.red\":[\"雪碧\"]}'),
(1799080913427149,1799080913602620,1799080913561246,'{\"0.0\":[\"zoe\"],\"0.0.0\":[\"west\"],\"0.0.0.west\":[\"zoe\"],\"0.0.1\":[\"red\"],\"0.0.1.red\":[\"zoe\"],\"1.1764543600000000\":[\"zoe\"],\"1.1764543600000000.0\":[\"west\"],\"1.1764543600000000.0.west\":[\"zoe\"],\"1.1764543600000000.1\":[\"red\"],\"1.1764543600000000.1.red\":[\"zoe\"],\"2.1765180800000000\":[\"zoe\"],\"2.1765180800000000.0\":[\"west\"],\"2.1765180800000000.0.west\":[\"zoe\"],\"2.1765180800000000.1\":[\"red\"],\"2.1765180800000000.1.red\":[\"zoe\"]}'),
(1799080913427149,1799080913609688,1799080913602620,'{\"0.0\":[\"zoe\"],\"0.0.0\":[\"west\"],\"0.0.0.west\":[\"zoe\"],\"0.0.1\":[\"red\"],\"0.0.1.red\":[\"zoe\"],\"1.1767222000000000\":[\"zoe\"],\"1.1767222000000000.0\":[\"west\"],\"1.1767222000000000.0.west\":[\"zoe\"],\"1.1767222000000000.1\":[\"red\"],\"1.1767222000000000.1.red\":[\"zoe\"],\"2.1767600000000000\":[\"zoe\"],\"2.1767600000000000.0\":[\"west\"],\"2.1767600000000000.0.west\":[\"zoe\"],\"2.1767600000000000.1\":[\"red\"],\"2.1767600000000000.1.red\":[\"zoe\"]}'),
(1799080913427149,1799080913651530,1799080913609688,'{\"0.0\":[\"odd\"],\"0.0.0\":[\"west\"],\"0.0.0.west\":[\"odd\"],\"0.0.1\":[\"red\"],\"0.0.1.red\":[\"odd\"],\"1.1764543600000000\":[\"odd\"],\"1.1764543600000000.0\":[\"west\"],\"1.1764543600000000.0.west\":[\"odd\"],\"1.1764543600000000.1\":[\"red\"],\"1.1764543600000000.1.red\":[\"odd\"],\"2.1765180800000000\":[\"odd\"],\"2.1765180800000000.0\":[\"west\"],\"2.1765180800000000.0.west\":[\"odd\"],\"2.1765180800000000.1\":[\"red\"],\"2.1765180800000000.1.red\":[\"odd\"]}'),
(1799080913427149,1799080913658951,1799080913651530,'{\"0.0\":[\"odd\"],\"0.0.0\":[\"west\"],\"0.0.0.west\":[\"odd\"],\"0.0.1\":[\"red\"],\"0.0.1.red\":[\"odd\"],\"1.1767222000000000\":[\"odd\"],\"1.1767222000000000.0\":[\"west\"],\"1.1767222000000000.0.west\":[\"odd\"],\"1.1767222000000000.1\":[\"red\"],\"1.1767222000000000.1.red\":[\"odd\"],\"2.1767600000000000\":[\"odd\"],\"2.1767600000000000.0\":[\"west\"],\"2.1767600000000000.0.west\":[\"odd\"],\"2.1767600000000000.1\":[\"red\"],\"2.1767600000000000.1.red\":[\"odd\"]}'),
(1799080913427149,1799080913700695,1799080913658951,'{\"0.0\":[\"hidden\"],\"0.0.0\":[\"east\"],\"0.0.0.east\":[\"hidden\"],\"0.0.1\":[\"red\"],\"0.0.1.red\":[\"hidden\"],\"1.1764543600000000\":[\"hidden\"],\"1.1764543600000000.0\":[\"east\"],\"1.1764543600000000.0.east\":[\"hidden\"],\"1.1764543600000000.1\":[\"red\"],\"1.1764543600000000.1.red\":[\"hidden\"],\"2.1765180800000000\":[\"hidden\"],\"2.1765180800000000.0\":[\"east\"],\"2.1765180800000000.0.east\":[\"hidden\"],\"2.1765180800000000.1\":[\"red\"],\"2.1765180800000000.1.red\":[\"hidden\"]}'),
(1799080913427149,1799080913707931,1799080913700695,'{\"0.0\":[\"hidden\"],\"0.0.0\":[\"east\"],\"0.0.0.east\":[\"hidden\"],\"0.0.1\":[\"red\"],\"0.0.1.red\":[\"hidden\"],\"1.1767222000000000\":[\"hidden\"],\"1.1767222000000000.0\":[\"east\"],\"1.1767222000000000.0.east\":[\"hidden\"],\"1.1767222000000000.1\":[\"red\"],\"1.1767222000000000.1.red\":[\"hidden\"],\"2.1767600000000000\":[\"hidden\"],\"2.1767600000000000.0\":[\"east\"],\"2.1767600000000000.0.east\":[\"hidden\"],\"2.1767600000000000.1\":[\"red\"],\"2.1767600000000000.1.red\":[\"hidden\"]}'),
(1799080913427149,1799080913748982,1799080913707931,'{\"0.0\":[\"erased\"],\"0.0.0\":[\"west\"],\"0.0.0.west\":[\"erased\"],\"0.0.1\":[\"red\"],\"0.0.1.red\":[\"erased\"],\"1.1764543600000000\":[\"erased\"],\"1.1764543600000000.0\":[\"west\"],\"1.1764543600000000.0.west\":[\"erased\"],\"1.1764543600000000.1\":[\"red\"],\"1.1764543600000000.1.red\":[\"erased\"],\"2.1765180800000000\":[\"erased\"],\"2.1765180800000000.0\":[\"west\"],\"2.1765180800000000.0.west\":[\"erased\"],\"2.1765180800000000.1\":[\"red\"],\"2.1765180800000000.1.red\":[\"erased\"]}'),
(1799080913427149,1799080913755820,1799080913748982,'{\"0.0\":[\"erased\"],\"0.0.0\":[\"west\"],\"0.0.0.west\":[\"erased\"],\"0.0.1\":[\"red\"],\"0.0.1.red\":[\"erased\"],\"1.1767222000000000\":[\"erased\"],\"1.1767222000000000.0\":[\"west\"],\"1.1767222000000000.0.west\":[\"erased\"],\"1.1767222000000000.1\":[\"red\"],\"1.1767222000000000.1.red\":[\"erased\"],\"2.1767600000000000\":[\"erased\"],\"2.1767600000000000.0\":[\"west\"],\"2.1767600000000000.0.west\":[\"erased\"],\"2.1767600000000000.1\":[\"red\"],\"2.1767600000000000.1.red\":[\"erased\"]}'),
(1799080913427149,1799080913812894,1799080913755820,'{\"0.0\":[\"maria\"],\"0.0.0\":[\"west\",\"east\"],\"0.0.0.east\":[\"maria\"],\"0.0.0.west\":[\"maria\"],\"0.0.1.red\":[\"maria\"],\"1.1764543600000000\":[\"maria\"],\"1.1764543600000000.0.east\":[\"maria\"],\"1.1764543600000000.1.red\":[\"maria\"],\"1.1767222000000000\":[\"maria\"],\"1.1767222000000000.0.east\":[\"maria\"],\"1.1767222000000000.1.red\":[\"maria\"],\"2.1765180800000000\":[\"maria\"],\"2.1765180800000000.0.east\":[\"maria\"],\"2.1765180800000000.1.red\":[\"maria\"],\"2.1767600000000000\":[\"maria\"],\"2.1767600000000000.0.east\":[\"maria\"],\"2.1767600000000000.1.red\":[\"maria\"]}'),
(1799080913427149,1799080913821132,1799080913812894,'{\"0.0\":[\"hidden\"],\"0.0.0\":[\"east\"],\"0.0.0.east\":[\"hidden\"],\"0.0.1\":[\"red\"],\"0.0.1.red\":[\"hidden\"],\"1.1764543600000000\":[\"hidden\"],\"1.1764543600000000.0\":[\"east\"],\"1.1764543600000000.0.east\":[\"hidden\"],\"1.1764543600000000.1\":[\"red\"],\"1.1764543600000000.1.red\":[\"hidden\"],\"1.1767222000000000\":[\"hidden\"],\"1.1767222000000000.0\":[\"east\"],\"1.1767222000000000.0.east\":[\"hidden\"],\"1.1767222000000000.1\":[\"red\"],\"1.1767222000000000.1.red\":[\"hidden\"],\"2.1765180800000000\":[\"hidden\"],\"2.1765180800000000.0\":[\"east\"],\"2.1765180800000000.0.east\":[\"hidden\"],\"2.1765180800000000.1\":[\"red\"],\"2.1765180800000000.1.red\":[\"hidden\"],\"2.1767600000000000\":[\"hidden\"],\"2.1767600000000000.0\":[\"east\"],\"2.1767600000000000.0.east\":[\"hidden\"],\"2.1767600000000000.1\":[\"red\"],\"2.1767600000000000.1.red\":[\"hidden\"]}'),
(1799080913427149,1799080913835864,1799080913821132,'{\"0.0\":[\"erased\"],\"0.0.0\":[\"west\"],\"0.0.0.west\":[\"erased\"],\"0.0.1\":[\"red\"],\"0.0.1.red\":[\"erased\"],\"1.1764543600000000\":[\"erased\"],\"1.1764543600000000.0\":[\"west\"],\"1.1764543600000000.0.west\":[\"erased\"],\"1.1764543600000000.1\":[\"red\"],\"1.1764543600000000.1.red\":[\"erased\"],\"1.1767222000000000\":[\"erased\"],\"1.1767222000000000.0\":[\"west\"],\"1.1767222000000000.0.west\":[\"erased\"],\"1.1767222000000000.1\":[\"red\"],\"1.1767222000000000.1.red\":[\"erased\"],\"2.1765180800000000\":[\"erased\"],\"2.1765180800000000.0\":[\"west\"],\"2.1765180800000000.0.west\":[\"erased\"],\"2.1765180800000000.1\":[\"red\"],\"2.1765180800000000.1.red\":[\"erased\"],\"2.1767600000000000\":[\"erased\"],\"2.1767600000000000.0\":[\"west\"],\"2.1767600000000000.0.west\":[\"erased\"],\"2.1767600000000000.1\":[\"red\"],\"2.1767600000000000.1.red\":[\"erased\"]}'),
(1799080913427149,1799080913857667,1799080913835864,'{\"0.0\":[\"雪碧\"],\"0.0.0\":[\"east\"],\"0.0.0.east\":[\"雪碧\"],\"0.0.1\":[\"red\"],\"0.0.1.red\":[\"雪碧\"],\"1.1767222000000000\":[\"雪碧\"],\"1.1767222000000000.0\":[\"east\"],\"1.1767222000000000.0.east\":[\"雪碧\"],\"1.1767222000000000.1\":[\"red\"],\"1.1767222000000000.1.red\":[\"雪碧\"],\"2.1767600000000000\":[\"雪碧\"],\"2.1767600000000000.0\":[\"east\"],\"2.1767600000000000.0.east\":[\"雪碧\"],\"2.1767600000000000.1\":[\"red\"],\"2.1767600000000000.1.red\":[\"雪碧\"]}'),
(1799080913427149,1799080913866758,1799080913857667,'{\"0.0\":[\"zoe\"],\"0.0.0\":[\"west\"],\"0.0.0.west\":[\"zoe\"],\"0.0.1\":[\"red\"],\"0.0.1.red\":[\"zoe\"],\"1.1764543600000000\":[\"zoe\"],\"1.1764543600000000.0\":[\"west\"],\"1.1764543600000000.0.west\":[\"zoe\"],\"1.1764543600000000.1\":[\"red\"],\"1.1764543600000000.1.red\":[\"zoe\"],\"1.1767222000000000\":[\"zoe\"],\"1.1767222000000000.0\":[\"west\"],\"1.1767222000000000.0.west\":[\"zoe\"],\"1.1767222000000000.1\":[\"red\"],\"1.1767222000000000.1.red\":[\"zoe\"],\"2.1765180800000000\":[\"zoe\"],\"2.1765180800000000.0\":[\"west\"],\"2.1765180800000000.0.west\":[\"zoe\"],\"2.1765180800000000.1\":[\"red\"],\"2.1765180800000000.1.red\":[\"zoe\"],\"2.1767600000000000\":[\"zoe\"],\"2.1767600000000000.0\":[\"west\"],\"2.1767600000000000.0.west\":[\"zoe\"],\"2.1767600000000000.1\":[\"red\"],\"2.1767600000000000.1.red\":[\"zoe\"]}'),
(1799080913436923,1799080913512367,1799080913436923,'{\"0.0\":[\"maria\"]}'),
(1799080913436923,1799080913568227,1799080913512367,'{\"0.0\":[\"雪碧\"]}'),
(1799080913436923,1799080913616702,1799080913568227,'{\"0.0\":[\"zoe\"]}'),
(1799080913436923,1799080913665412,1799080913616702,'{\"0.0\":[\"odd\"]}'),
(1799080913436923,1799080913714835,1799080913665412,'{\"0.0\":[\"hidden\"]}'),
(1799080913436923,1799080913762698,1799080913714835,'{\"0.0\":[\"erased\"]}'),
(1799080913436923,1799080913812894,1799080913762698,'{\"0.0\":[\"maria\"]}'),
(1799080913436923,1799080913821132,1799080913812894,'{\"0.0\":[\"hidden\"]}'),
(1799080913436923,1799080913835864,1799080913821132,'{\"0.0\":[\"erased\"]}'),
(1799080913445049,1799080913519327,1799080913445049,'{\"0.0\":[\"maria\"],\"0.0.0\":[\"east\"],\"0.0.0.east\":[\"maria\"],\"1.0\":[\"maria\"],\"1.0.0.east\":[\"maria\"]}'),
(1799080913445049,1799080913574210,1799080913519327,'{\"0.0\":[\"雪碧\"],\"0.0.0\":[\"east\"],\"0.0.0.east\":[\"雪碧\"],\"1.0\":[\"雪碧\"],\"1.0.0.east\":[\"雪碧\"]}'),
(1799080913445049,1799080913622409,1799080913574210,'{\"0.0\":[\"zoe\"],\"0.0.0\":[\"west\"],\"0.0.0.west\":[\"zoe\"],\"1.0\":[\"zoe\"],\"1.0.0.west\":[\"zoe\"]}'),
(1799080913445049,1799080913671311,1799080913622409,'{\"0.0\":[\"odd\"],\"0.0.0\":[\"west\"],\"0.0.0.west\":[\"odd\"],\"1.0\":[\"odd\"],\"1.0.0.west\":[\"odd\"]}'),
(1799080913445049,1799080913720298,1799080913671311,'{\"0.0\":[\"hidden\"],\"0.0.0\":[\"east\"],\"0.0.0.east\":[\"hidden\"],\"1.0\":[\"hidden\"],\"1.0.0.east\":[\"hidden\"]}'),
(1799080913445049,1799080913771347,1799080913720298,'{\"0.0\":[\"erased\"],\"0.0.0\":[\"west\"],\"0.0.0.west\":[\"erased\"],\"1.0\":[\"erased\"],\"1.0.0.west\":[\"erased\"]}'),
(1799080913445049,1799080913812894,1799080913771347,'{\"0.0\":[\"maria\"],\"0.0.0\":[\"east\",\"west\"],\"0.0.0.east\":[\"maria\"],\"0.0.0.west\":[\"maria\"],\"1.0\":[\"maria\"],\"1.0.0.east\":[\"maria\"],\"1.0.0.west\":[\"maria\"]}'),
(1799080913445049,1799080913821132,1799080913812894,'{\"0.0\":[\"hidden\"],\"0.0.0\":[\"east\"],\"0.0.0.east\":[\"hidden\"],\"1.0\":[\"hidden\"],\"1.0.0.east\":[\"hidden\"]}'),
(1799080913445049,1799080913835864,1799080913821132,'{\"0.0\":[\"erased\"],\"0.0.0\":[\"west\"],\"0.0.0.west\":[\"erased\"],\"1.0\":[\"erased\"],\"1.0.0.west\":[\"erased\"]}'),
(1799080913451707,1799080913525865,1799080913451707,'{\"0.0\":[\"maria\"]}'),
(1799080913451707,1799080913580427,1799080913525865,'{\"0.0\":[\"雪碧\"]}'),
(1799080913451707,1799080913628930,1799080913580427,'{\"0.0\":[\"zoe\"]}'),
(1799080913451707,1799080913678141,1799080913628930,'{\"0.0\":[\"odd\"]}'),
(1799080913451707,1799080913726133,1799080913678141,'{\"0.0\":[\"hidden\"]}'),
(1799080913451707,1799080913783340,1799080913726133,'{\"0.0\":[\"erased\"]}'),
(1799080913451707,1799080913812894,1799080913783340,'{\"0.0\":[\"maria\"]}'),
(1799080913451707,1799080913821132,1799080913812894,'{\"0.0\":[\"hidden\"]}'),
(1799080913451707,1799080913835864,1799080913821132,'{\"0.0\":[\"erased\"]}'),
(1799080913458138,1799080913532213,1799080913458138,'{\"0.0\":[\"maria\"]}'),
(1799080913458138,1799080913586336,1799080913532213,'{\"0.0\":[\"雪碧\"]}'),
(1799080913458138,1799080913634654,1799080913586336,'{\"0.0\":[\"zoe\"]}'),
(1799080913458138,1799080913683801,1799080913634654,'{\"0.0\":[\"odd\"]}'),
(1799080913458138,1799080913732397,1799080913683801,'{\"0.0\":[\"hidden\"]}'),
(1799080913458138,1799080913789188,1799080913732397,'{\"0.0\":[\"erased\"]}'),
(1799080913458138,1799080913812894,1799080913789188,'{\"0.0\":[\"maria\"]}'),
(1799080913458138,1799080913821132,1799080913812894,'{\"0.0\":[\"hidden\"]}'),
(1799080913458138,1799080913835864,1799080913821132,'{\"0.0\":[\"erased\"]}'),
(1799080913883025,1799080913890512,1799080913883025,'{\"0.0\":[\"zoe\"]}');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `rankwire_migrations` (
  `version` varchar(255) NOT NULL,
  `applied_at` bigint(20) NOT NULL,
  PRIMARY KEY (`version`)
) ENGINE=InnoDB DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `rankwire_migrations` VALUES
('m0001_first_tables',1799080913);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `rankwire_receipts` (
  `id` varchar(255) CHARACTER SET utf8mb4 COLLATE utf8mb4_nopad_bin NOT NULL,
  `request` longtext CHARACTER SET utf8mb4 COLLATE utf8mb4_general_ci NOT NULL,
  `outcomes` longtext CHARACTER SET utf8mb4 COLLATE utf8mb4_general_ci NOT NULL,
  `recorded_at` bigint(20) NOT NULL,
  PRIMARY KEY (`id`),
  KEY `rankwire_receipts_by_age` (`recorded_at`)
) ENGINE=InnoDB DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `rankwire_receipts` VALUES
('FY2M0x3b4XLtLcDP6D9PfvIB','7D9h0NL9FyZySx52PQmKuvj4','[{\"incarnation\":1,\"windows\":[{\"key\":\"all\",\"period\":0,\"score\":\"12\",\"previous\":\"5\",\"changed\":true,\"counted\":true}]}]',1799080913802697);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `rankwire_totals` (
  `board` bigint(20) NOT NULL,
  `window_no` smallint(6) NOT NULL,
  `period` bigint(20) NOT NULL,
  `attribute` smallint(6) NOT NULL,
  `segment` varchar(255) CHARACTER SET utf8mb4 COLLATE utf8mb4_nopad_bin NOT NULL,
  `total` longtext CHARACTER SET utf8mb4 COLLATE utf8mb4_general_ci NOT NULL,
  `members` bigint(20) NOT NULL,
  `reached` bigint(20) NOT NULL,
  PRIMARY KEY (`board`,`window_no`,`period`,`attribute`,`segment`)
) ENGINE=InnoDB DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `rankwire_totals` VALUES
(1799080913427149,0,0,0,'east','10025',1,1799080913857660),
(1799080913427149,0,0,0,'west','22150',2,1799080913866747),
(1799080913427149,0,0,1,'red','32175',3,1799080913866748),
(1799080913427149,1,1764543600000000,0,'east','20050',2,1799080913821123),
(1799080913427149,1,1764543600000000,0,'west','10025',1,1799080913866749),
(1799080913427149,1,1764543600000000,1,'red','30075',3,1799080913866750),
(1799080913427149,1,1767222000000000,0,'east','1200',1,1799080913857662),
(1799080913427149,1,1767222000000000,0,'west','900',1,1799080913866751),
(1799080913427149,1,1767222000000000,1,'red','2100',2,1799080913866752),
(1799080913427149,2,1765180800000000,0,'east','20050',2,1799080913821127),
(1799080913427149,2,1765180800000000,0,'west','10025',1,1799080913866753),
(1799080913427149,2,1765180800000000,1,'red','30075',3,1799080913866754),
(1799080913427149,2,1767600000000000,0,'east','1200',1,1799080913857664),
(1799080913427149,2,1767600000000000,0,'west','900',1,1799080913866755),
(1799080913427149,2,1767600000000000,1,'red','2100',2,1799080913866756),
(1799080913445049,0,0,0,'east','5',1,1799080913821131),
(1799080913445049,0,0,0,'west','24',3,1799080913835860);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `rankwire_users` (
  `id` varchar(255) CHARACTER SET utf8mb4 COLLATE utf8mb4_nopad_bin NOT NULL,
  `name` varchar(255) CHARACTER SET utf8mb4 COLLATE utf8mb4_nopad_bin NOT NULL,
  `folded` varchar(255) CHARACTER SET utf8mb4 COLLATE utf8mb4_nopad_bin NOT NULL,
  `hidden` tinyint(1) NOT NULL,
  `created` bigint(20) NOT NULL,
  `metadata` longtext CHARACTER SET utf8mb4 COLLATE utf8mb4_general_ci DEFAULT NULL,
  `attributes` longtext CHARACTER SET utf8mb4 COLLATE utf8mb4_general_ci DEFAULT NULL,
  PRIMARY KEY (`id`),
  KEY `rankwire_users_by_name` (`hidden`,`folded`,`id`)
) ENGINE=InnoDB DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `rankwire_users` VALUES
('erased','Another Person','another person',0,1799080913848194,NULL,NULL),
('hidden','Hidden Hand','hidden hand',1,1799080913689740,'{\"level\":3}','{\"region\":\"east\",\"team\":\"red\"}'),
('maria','María García','maría garcía',0,1799080913465495,'{\"level\":3}','{\"region\":\"west\",\"team\":\"red\"}'),
('odd','Odd ‮eman','odd ‮eman',0,1799080913640699,'{\"level\":3}','{\"region\":\"west\",\"team\":\"red\"}'),
('zoe','Zoë','zoë',0,1799080913591876,'{\"level\":3}','{\"region\":\"west\",\"team\":\"red\"}'),
('雪碧','雪碧 😀','雪碧 😀',0,1799080913543471,'{\"level\":3}','{\"region\":\"east\",\"team\":\"red\"}');
