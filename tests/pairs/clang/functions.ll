; ModuleID = '-'
source_filename = "-"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

; Function Attrs: nofree norecurse nosync nounwind memory(none) uwtable
define dso_local i64 @fn_times_five(i64 noundef %0) local_unnamed_addr #0 {
  %2 = icmp sgt i64 %0, 0
  br i1 %2, label %3, label %22

3:                                                ; preds = %1
  %4 = and i64 %0, 7
  %5 = icmp ult i64 %0, 8
  br i1 %5, label %8, label %6

6:                                                ; preds = %3
  %7 = and i64 %0, 9223372036854775800
  br label %24

8:                                                ; preds = %24, %3
  %9 = phi i64 [ poison, %3 ], [ %50, %24 ]
  %10 = phi i64 [ 0, %3 ], [ %51, %24 ]
  %11 = phi i64 [ 0, %3 ], [ %50, %24 ]
  %12 = icmp eq i64 %4, 0
  br i1 %12, label %22, label %13

13:                                               ; preds = %8, %13
  %14 = phi i64 [ %19, %13 ], [ %10, %8 ]
  %15 = phi i64 [ %18, %13 ], [ %11, %8 ]
  %16 = phi i64 [ %20, %13 ], [ 0, %8 ]
  %17 = mul i64 %14, 5
  %18 = xor i64 %17, %15
  %19 = add nuw nsw i64 %14, 1
  %20 = add i64 %16, 1
  %21 = icmp eq i64 %20, %4
  br i1 %21, label %22, label %13, !llvm.loop !4

22:                                               ; preds = %8, %13, %1
  %23 = phi i64 [ 0, %1 ], [ %9, %8 ], [ %18, %13 ]
  ret i64 %23

24:                                               ; preds = %24, %6
  %25 = phi i64 [ 0, %6 ], [ %51, %24 ]
  %26 = phi i64 [ 0, %6 ], [ %50, %24 ]
  %27 = phi i64 [ 0, %6 ], [ %52, %24 ]
  %28 = mul i64 %25, 5
  %29 = xor i64 %28, %26
  %30 = mul i64 %25, 5
  %31 = or disjoint i64 %30, 5
  %32 = xor i64 %31, %29
  %33 = mul i64 %25, 5
  %34 = add i64 %33, 10
  %35 = xor i64 %34, %32
  %36 = mul i64 %25, 5
  %37 = add i64 %36, 15
  %38 = xor i64 %37, %35
  %39 = mul i64 %25, 5
  %40 = add i64 %39, 20
  %41 = xor i64 %40, %38
  %42 = mul i64 %25, 5
  %43 = add i64 %42, 25
  %44 = xor i64 %43, %41
  %45 = mul i64 %25, 5
  %46 = add i64 %45, 30
  %47 = xor i64 %46, %44
  %48 = mul i64 %25, 5
  %49 = add i64 %48, 35
  %50 = xor i64 %49, %47
  %51 = add nuw nsw i64 %25, 8
  %52 = add i64 %27, 8
  %53 = icmp eq i64 %52, %7
  br i1 %53, label %8, label %24, !llvm.loop !6
}

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(none) uwtable
define dso_local i64 @fn_sum_to(i64 noundef %0) local_unnamed_addr #1 {
  %2 = icmp sgt i64 %0, 0
  br i1 %2, label %3, label %13

3:                                                ; preds = %1
  %4 = add nsw i64 %0, -1
  %5 = zext nneg i64 %4 to i65
  %6 = add nsw i64 %0, -2
  %7 = zext i64 %6 to i65
  %8 = mul i65 %5, %7
  %9 = lshr i65 %8, 1
  %10 = trunc nuw i65 %9 to i64
  %11 = add i64 %10, %0
  %12 = add i64 %11, -1
  br label %13

13:                                               ; preds = %3, %1
  %14 = phi i64 [ 0, %1 ], [ %12, %3 ]
  ret i64 %14
}

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(none) uwtable
define dso_local i64 @fn_sum_squares(i64 noundef %0) local_unnamed_addr #1 {
  %2 = icmp sgt i64 %0, 0
  br i1 %2, label %3, label %21

3:                                                ; preds = %1
  %4 = add nsw i64 %0, -1
  %5 = zext nneg i64 %4 to i65
  %6 = add nsw i64 %0, -2
  %7 = zext i64 %6 to i65
  %8 = mul i65 %5, %7
  %9 = add nsw i64 %0, -3
  %10 = zext i64 %9 to i65
  %11 = mul i65 %8, %10
  %12 = lshr i65 %11, 1
  %13 = trunc nuw i65 %12 to i64
  %14 = mul i64 %13, 6148914691236517206
  %15 = add i64 %14, %0
  %16 = lshr i65 %8, 1
  %17 = trunc nuw i65 %16 to i64
  %18 = mul i64 %17, 3
  %19 = add i64 %15, %18
  %20 = add i64 %19, -1
  br label %21

21:                                               ; preds = %3, %1
  %22 = phi i64 [ 0, %1 ], [ %20, %3 ]
  ret i64 %22
}

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: read) uwtable
define dso_local i32 @fn_sum_array(i64 noundef %0, ptr noalias nocapture noundef readonly %1) local_unnamed_addr #2 {
  %3 = icmp sgt i64 %0, 0
  br i1 %3, label %4, label %24

4:                                                ; preds = %2
  %5 = and i64 %0, 7
  %6 = icmp ult i64 %0, 8
  br i1 %6, label %9, label %7

7:                                                ; preds = %4
  %8 = and i64 %0, 9223372036854775800
  br label %26

9:                                                ; preds = %26, %4
  %10 = phi i32 [ poison, %4 ], [ %60, %26 ]
  %11 = phi i64 [ 0, %4 ], [ %61, %26 ]
  %12 = phi i32 [ 0, %4 ], [ %60, %26 ]
  %13 = icmp eq i64 %5, 0
  br i1 %13, label %24, label %14

14:                                               ; preds = %9, %14
  %15 = phi i64 [ %21, %14 ], [ %11, %9 ]
  %16 = phi i32 [ %20, %14 ], [ %12, %9 ]
  %17 = phi i64 [ %22, %14 ], [ 0, %9 ]
  %18 = getelementptr inbounds i32, ptr %1, i64 %15
  %19 = load i32, ptr %18, align 4, !tbaa !8
  %20 = add i32 %19, %16
  %21 = add nuw nsw i64 %15, 1
  %22 = add i64 %17, 1
  %23 = icmp eq i64 %22, %5
  br i1 %23, label %24, label %14, !llvm.loop !12

24:                                               ; preds = %9, %14, %2
  %25 = phi i32 [ 0, %2 ], [ %10, %9 ], [ %20, %14 ]
  ret i32 %25

26:                                               ; preds = %26, %7
  %27 = phi i64 [ 0, %7 ], [ %61, %26 ]
  %28 = phi i32 [ 0, %7 ], [ %60, %26 ]
  %29 = phi i64 [ 0, %7 ], [ %62, %26 ]
  %30 = getelementptr inbounds i32, ptr %1, i64 %27
  %31 = load i32, ptr %30, align 4, !tbaa !8
  %32 = add i32 %31, %28
  %33 = or disjoint i64 %27, 1
  %34 = getelementptr inbounds i32, ptr %1, i64 %33
  %35 = load i32, ptr %34, align 4, !tbaa !8
  %36 = add i32 %35, %32
  %37 = or disjoint i64 %27, 2
  %38 = getelementptr inbounds i32, ptr %1, i64 %37
  %39 = load i32, ptr %38, align 4, !tbaa !8
  %40 = add i32 %39, %36
  %41 = or disjoint i64 %27, 3
  %42 = getelementptr inbounds i32, ptr %1, i64 %41
  %43 = load i32, ptr %42, align 4, !tbaa !8
  %44 = add i32 %43, %40
  %45 = or disjoint i64 %27, 4
  %46 = getelementptr inbounds i32, ptr %1, i64 %45
  %47 = load i32, ptr %46, align 4, !tbaa !8
  %48 = add i32 %47, %44
  %49 = or disjoint i64 %27, 5
  %50 = getelementptr inbounds i32, ptr %1, i64 %49
  %51 = load i32, ptr %50, align 4, !tbaa !8
  %52 = add i32 %51, %48
  %53 = or disjoint i64 %27, 6
  %54 = getelementptr inbounds i32, ptr %1, i64 %53
  %55 = load i32, ptr %54, align 4, !tbaa !8
  %56 = add i32 %55, %52
  %57 = or disjoint i64 %27, 7
  %58 = getelementptr inbounds i32, ptr %1, i64 %57
  %59 = load i32, ptr %58, align 4, !tbaa !8
  %60 = add i32 %59, %56
  %61 = add nuw nsw i64 %27, 8
  %62 = add i64 %29, 8
  %63 = icmp eq i64 %62, %8
  br i1 %63, label %9, label %26, !llvm.loop !13
}

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: readwrite) uwtable
define dso_local void @fn_axpy(i64 noundef %0, double noundef %1, ptr noalias nocapture noundef %2, ptr noalias nocapture noundef readonly %3) local_unnamed_addr #3 {
  %5 = icmp sgt i64 %0, 0
  br i1 %5, label %6, label %21

6:                                                ; preds = %4
  %7 = and i64 %0, 1
  %8 = icmp eq i64 %0, 1
  br i1 %8, label %11, label %9

9:                                                ; preds = %6
  %10 = and i64 %0, 9223372036854775806
  br label %22

11:                                               ; preds = %22, %6
  %12 = phi i64 [ 0, %6 ], [ %38, %22 ]
  %13 = icmp eq i64 %7, 0
  br i1 %13, label %21, label %14

14:                                               ; preds = %11
  %15 = getelementptr inbounds double, ptr %3, i64 %12
  %16 = load double, ptr %15, align 8, !tbaa !14
  %17 = fmul double %16, %1
  %18 = getelementptr inbounds double, ptr %2, i64 %12
  %19 = load double, ptr %18, align 8, !tbaa !14
  %20 = fadd double %19, %17
  store double %20, ptr %18, align 8, !tbaa !14
  br label %21

21:                                               ; preds = %14, %11, %4
  ret void

22:                                               ; preds = %22, %9
  %23 = phi i64 [ 0, %9 ], [ %38, %22 ]
  %24 = phi i64 [ 0, %9 ], [ %39, %22 ]
  %25 = getelementptr inbounds double, ptr %3, i64 %23
  %26 = load double, ptr %25, align 8, !tbaa !14
  %27 = fmul double %26, %1
  %28 = getelementptr inbounds double, ptr %2, i64 %23
  %29 = load double, ptr %28, align 8, !tbaa !14
  %30 = fadd double %29, %27
  store double %30, ptr %28, align 8, !tbaa !14
  %31 = or disjoint i64 %23, 1
  %32 = getelementptr inbounds double, ptr %3, i64 %31
  %33 = load double, ptr %32, align 8, !tbaa !14
  %34 = fmul double %33, %1
  %35 = getelementptr inbounds double, ptr %2, i64 %31
  %36 = load double, ptr %35, align 8, !tbaa !14
  %37 = fadd double %36, %34
  store double %37, ptr %35, align 8, !tbaa !14
  %38 = add nuw nsw i64 %23, 2
  %39 = add i64 %24, 2
  %40 = icmp eq i64 %39, %10
  br i1 %40, label %11, label %22, !llvm.loop !16
}

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: read) uwtable
define dso_local range(i64 0, -9223372036854775808) i64 @fn_largest(i64 noundef %0, ptr noalias nocapture noundef readonly %1) local_unnamed_addr #2 {
  %3 = icmp sgt i64 %0, 0
  br i1 %3, label %4, label %24

4:                                                ; preds = %2
  %5 = and i64 %0, 3
  %6 = icmp ult i64 %0, 4
  br i1 %6, label %9, label %7

7:                                                ; preds = %4
  %8 = and i64 %0, 9223372036854775804
  br label %26

9:                                                ; preds = %26, %4
  %10 = phi i64 [ poison, %4 ], [ %44, %26 ]
  %11 = phi i64 [ 0, %4 ], [ %45, %26 ]
  %12 = phi i64 [ 0, %4 ], [ %44, %26 ]
  %13 = icmp eq i64 %5, 0
  br i1 %13, label %24, label %14

14:                                               ; preds = %9, %14
  %15 = phi i64 [ %21, %14 ], [ %11, %9 ]
  %16 = phi i64 [ %20, %14 ], [ %12, %9 ]
  %17 = phi i64 [ %22, %14 ], [ 0, %9 ]
  %18 = getelementptr inbounds i64, ptr %1, i64 %15
  %19 = load i64, ptr %18, align 8, !tbaa !17
  %20 = tail call i64 @llvm.smax.i64(i64 %19, i64 %16)
  %21 = add nuw nsw i64 %15, 1
  %22 = add i64 %17, 1
  %23 = icmp eq i64 %22, %5
  br i1 %23, label %24, label %14, !llvm.loop !19

24:                                               ; preds = %9, %14, %2
  %25 = phi i64 [ 0, %2 ], [ %10, %9 ], [ %20, %14 ]
  ret i64 %25

26:                                               ; preds = %26, %7
  %27 = phi i64 [ 0, %7 ], [ %45, %26 ]
  %28 = phi i64 [ 0, %7 ], [ %44, %26 ]
  %29 = phi i64 [ 0, %7 ], [ %46, %26 ]
  %30 = getelementptr inbounds i64, ptr %1, i64 %27
  %31 = load i64, ptr %30, align 8, !tbaa !17
  %32 = tail call i64 @llvm.smax.i64(i64 %31, i64 %28)
  %33 = or disjoint i64 %27, 1
  %34 = getelementptr inbounds i64, ptr %1, i64 %33
  %35 = load i64, ptr %34, align 8, !tbaa !17
  %36 = tail call i64 @llvm.smax.i64(i64 %35, i64 %32)
  %37 = or disjoint i64 %27, 2
  %38 = getelementptr inbounds i64, ptr %1, i64 %37
  %39 = load i64, ptr %38, align 8, !tbaa !17
  %40 = tail call i64 @llvm.smax.i64(i64 %39, i64 %36)
  %41 = or disjoint i64 %27, 3
  %42 = getelementptr inbounds i64, ptr %1, i64 %41
  %43 = load i64, ptr %42, align 8, !tbaa !17
  %44 = tail call i64 @llvm.smax.i64(i64 %43, i64 %40)
  %45 = add nuw nsw i64 %27, 4
  %46 = add i64 %29, 4
  %47 = icmp eq i64 %46, %8
  br i1 %47, label %9, label %26, !llvm.loop !20
}

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: read) uwtable
define dso_local i64 @fn_find(i64 noundef %0, i64 noundef %1, ptr noalias nocapture noundef readonly %2) local_unnamed_addr #2 {
  %4 = icmp sgt i64 %0, 0
  br i1 %4, label %5, label %13

5:                                                ; preds = %3, %10
  %6 = phi i64 [ %11, %10 ], [ 0, %3 ]
  %7 = getelementptr inbounds i64, ptr %2, i64 %6
  %8 = load i64, ptr %7, align 8, !tbaa !17
  %9 = icmp eq i64 %8, %1
  br i1 %9, label %13, label %10

10:                                               ; preds = %5
  %11 = add nuw nsw i64 %6, 1
  %12 = icmp eq i64 %11, %0
  br i1 %12, label %13, label %5, !llvm.loop !21

13:                                               ; preds = %10, %5, %3
  %14 = phi i64 [ -1, %3 ], [ %6, %5 ], [ -1, %10 ]
  ret i64 %14
}

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: readwrite) uwtable
define dso_local void @fn_prefix(i64 noundef %0, ptr noalias nocapture noundef %1) local_unnamed_addr #3 {
  %3 = icmp sgt i64 %0, 1
  br i1 %3, label %4, label %29

4:                                                ; preds = %2
  %5 = load i64, ptr %1, align 8
  %6 = add nsw i64 %0, -1
  %7 = add nsw i64 %0, -2
  %8 = and i64 %6, 3
  %9 = icmp ult i64 %7, 3
  br i1 %9, label %15, label %10

10:                                               ; preds = %4
  %11 = and i64 %6, -4
  %12 = getelementptr inbounds i8, ptr %1, i64 8
  %13 = getelementptr inbounds i8, ptr %1, i64 16
  %14 = getelementptr inbounds i8, ptr %1, i64 24
  br label %30

15:                                               ; preds = %30, %4
  %16 = phi i64 [ %5, %4 ], [ %45, %30 ]
  %17 = phi i64 [ 1, %4 ], [ %46, %30 ]
  %18 = icmp eq i64 %8, 0
  br i1 %18, label %29, label %19

19:                                               ; preds = %15, %19
  %20 = phi i64 [ %25, %19 ], [ %16, %15 ]
  %21 = phi i64 [ %26, %19 ], [ %17, %15 ]
  %22 = phi i64 [ %27, %19 ], [ 0, %15 ]
  %23 = getelementptr inbounds i64, ptr %1, i64 %21
  %24 = load i64, ptr %23, align 8, !tbaa !17
  %25 = add i64 %20, %24
  store i64 %25, ptr %23, align 8, !tbaa !17
  %26 = add nuw nsw i64 %21, 1
  %27 = add i64 %22, 1
  %28 = icmp eq i64 %27, %8
  br i1 %28, label %29, label %19, !llvm.loop !22

29:                                               ; preds = %15, %19, %2
  ret void

30:                                               ; preds = %30, %10
  %31 = phi i64 [ %5, %10 ], [ %45, %30 ]
  %32 = phi i64 [ 1, %10 ], [ %46, %30 ]
  %33 = phi i64 [ 0, %10 ], [ %47, %30 ]
  %34 = getelementptr inbounds i64, ptr %1, i64 %32
  %35 = load i64, ptr %34, align 8, !tbaa !17
  %36 = add i64 %31, %35
  store i64 %36, ptr %34, align 8, !tbaa !17
  %37 = getelementptr inbounds i64, ptr %12, i64 %32
  %38 = load i64, ptr %37, align 8, !tbaa !17
  %39 = add i64 %36, %38
  store i64 %39, ptr %37, align 8, !tbaa !17
  %40 = getelementptr inbounds i64, ptr %13, i64 %32
  %41 = load i64, ptr %40, align 8, !tbaa !17
  %42 = add i64 %39, %41
  store i64 %42, ptr %40, align 8, !tbaa !17
  %43 = getelementptr inbounds i64, ptr %14, i64 %32
  %44 = load i64, ptr %43, align 8, !tbaa !17
  %45 = add i64 %42, %44
  store i64 %45, ptr %43, align 8, !tbaa !17
  %46 = add nuw nsw i64 %32, 4
  %47 = add i64 %33, 4
  %48 = icmp eq i64 %47, %11
  br i1 %48, label %15, label %30, !llvm.loop !23
}

; Function Attrs: nofree norecurse nosync nounwind memory(none) uwtable
define dso_local i64 @fn_gcd(i64 noundef %0, i64 noundef %1) local_unnamed_addr #0 {
  %3 = icmp eq i64 %1, 0
  br i1 %3, label %9, label %4

4:                                                ; preds = %2, %4
  %5 = phi i64 [ %6, %4 ], [ %0, %2 ]
  %6 = phi i64 [ %7, %4 ], [ %1, %2 ]
  %7 = urem i64 %5, %6
  %8 = icmp eq i64 %7, 0
  br i1 %8, label %9, label %4, !llvm.loop !24

9:                                                ; preds = %4, %2
  %10 = phi i64 [ %0, %2 ], [ %6, %4 ]
  ret i64 %10
}

; Function Attrs: nofree norecurse nosync nounwind memory(none) uwtable
define dso_local i64 @fn_bits(i32 noundef %0) local_unnamed_addr #0 {
  %2 = icmp eq i32 %0, 0
  br i1 %2, label %10, label %3

3:                                                ; preds = %1, %3
  %4 = phi i64 [ %8, %3 ], [ 0, %1 ]
  %5 = phi i32 [ %7, %3 ], [ %0, %1 ]
  %6 = add i32 %5, -1
  %7 = and i32 %6, %5
  %8 = add i64 %4, 1
  %9 = icmp eq i32 %7, 0
  br i1 %9, label %10, label %3, !llvm.loop !25

10:                                               ; preds = %3, %1
  %11 = phi i64 [ 0, %1 ], [ %8, %3 ]
  ret i64 %11
}

; Function Attrs: nofree norecurse nosync nounwind memory(none) uwtable
define dso_local i64 @fn_fib(i64 noundef %0) local_unnamed_addr #0 {
  %2 = icmp sgt i64 %0, 0
  br i1 %2, label %3, label %20

3:                                                ; preds = %1
  %4 = and i64 %0, 7
  %5 = icmp ult i64 %0, 8
  br i1 %5, label %8, label %6

6:                                                ; preds = %3
  %7 = and i64 %0, 9223372036854775800
  br label %22

8:                                                ; preds = %22, %3
  %9 = phi i64 [ poison, %3 ], [ %32, %22 ]
  %10 = phi i64 [ 0, %3 ], [ %32, %22 ]
  %11 = phi i64 [ 1, %3 ], [ %33, %22 ]
  %12 = icmp eq i64 %4, 0
  br i1 %12, label %20, label %13

13:                                               ; preds = %8, %13
  %14 = phi i64 [ %15, %13 ], [ %10, %8 ]
  %15 = phi i64 [ %17, %13 ], [ %11, %8 ]
  %16 = phi i64 [ %18, %13 ], [ 0, %8 ]
  %17 = add i64 %14, %15
  %18 = add i64 %16, 1
  %19 = icmp eq i64 %18, %4
  br i1 %19, label %20, label %13, !llvm.loop !26

20:                                               ; preds = %8, %13, %1
  %21 = phi i64 [ 0, %1 ], [ %9, %8 ], [ %15, %13 ]
  ret i64 %21

22:                                               ; preds = %22, %6
  %23 = phi i64 [ 0, %6 ], [ %32, %22 ]
  %24 = phi i64 [ 1, %6 ], [ %33, %22 ]
  %25 = phi i64 [ 0, %6 ], [ %34, %22 ]
  %26 = add i64 %23, %24
  %27 = add i64 %24, %26
  %28 = add i64 %26, %27
  %29 = add i64 %27, %28
  %30 = add i64 %28, %29
  %31 = add i64 %29, %30
  %32 = add i64 %30, %31
  %33 = add i64 %31, %32
  %34 = add i64 %25, 8
  %35 = icmp eq i64 %34, %7
  br i1 %35, label %8, label %22, !llvm.loop !27
}

; Function Attrs: nofree norecurse nosync nounwind memory(none) uwtable
define dso_local i64 @fn_power(i64 noundef %0, i32 noundef %1) local_unnamed_addr #0 {
  %3 = icmp eq i32 %1, 0
  br i1 %3, label %15, label %4

4:                                                ; preds = %2, %4
  %5 = phi i32 [ %13, %4 ], [ %1, %2 ]
  %6 = phi i64 [ %12, %4 ], [ %0, %2 ]
  %7 = phi i64 [ %11, %4 ], [ 1, %2 ]
  %8 = and i32 %5, 1
  %9 = icmp eq i32 %8, 0
  %10 = select i1 %9, i64 1, i64 %6
  %11 = mul i64 %10, %7
  %12 = mul i64 %6, %6
  %13 = lshr i32 %5, 1
  %14 = icmp ult i32 %5, 2
  br i1 %14, label %15, label %4, !llvm.loop !28

15:                                               ; preds = %4, %2
  %16 = phi i64 [ 1, %2 ], [ %11, %4 ]
  ret i64 %16
}

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(none) uwtable
define dso_local noundef i32 @fn_clamp(i32 noundef %0, i32 noundef %1, i32 noundef %2) local_unnamed_addr #1 {
  %4 = icmp slt i32 %0, %1
  %5 = tail call i32 @llvm.smin.i32(i32 %0, i32 %2)
  %6 = select i1 %4, i32 %1, i32 %5
  ret i32 %6
}

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(none) uwtable
define dso_local noundef zeroext i1 @fn_is_digit(i8 noundef zeroext %0) local_unnamed_addr #1 {
  %2 = add i8 %0, -48
  %3 = icmp ult i8 %2, 10
  ret i1 %3
}

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(none) uwtable
define dso_local noundef i32 @fn_rotate(i32 noundef %0) local_unnamed_addr #1 {
  %2 = tail call i32 @llvm.fshl.i32(i32 %0, i32 %0, i32 5)
  ret i32 %2
}

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(none) uwtable
define dso_local noundef i64 @fn_algebra(i64 noundef %0, i64 noundef %1) local_unnamed_addr #1 {
  %3 = mul i64 %0, 9
  ret i64 %3
}

; Function Attrs: nofree norecurse nosync nounwind memory(none) uwtable
define dso_local i32 @fn_digits(i32 noundef %0) local_unnamed_addr #0 {
  %2 = icmp eq i32 %0, 0
  br i1 %2, label %10, label %3

3:                                                ; preds = %1, %3
  %4 = phi i32 [ %7, %3 ], [ 0, %1 ]
  %5 = phi i32 [ %8, %3 ], [ %0, %1 ]
  %6 = urem i32 %5, 10
  %7 = add i32 %4, %6
  %8 = udiv i32 %5, 10
  %9 = icmp ult i32 %5, 10
  br i1 %9, label %10, label %3, !llvm.loop !29

10:                                               ; preds = %3, %1
  %11 = phi i32 [ 0, %1 ], [ %7, %3 ]
  ret i32 %11
}

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: readwrite) uwtable
define dso_local void @fn_unswitch(i64 noundef %0, i8 noundef zeroext %1, i64 noundef %2, ptr noalias nocapture noundef %3) local_unnamed_addr #3 {
  %5 = icmp sgt i64 %0, 0
  br i1 %5, label %6, label %23

6:                                                ; preds = %4
  %7 = icmp eq i8 %1, 0
  %8 = mul i64 %2, 3
  %9 = and i64 %0, 1
  %10 = icmp eq i64 %0, 1
  br i1 %10, label %13, label %11

11:                                               ; preds = %6
  %12 = and i64 %0, 9223372036854775806
  br label %24

13:                                               ; preds = %38, %6
  %14 = phi i64 [ 0, %6 ], [ %40, %38 ]
  %15 = icmp eq i64 %9, 0
  br i1 %15, label %23, label %16

16:                                               ; preds = %13
  %17 = getelementptr inbounds i64, ptr %3, i64 %14
  br i1 %7, label %21, label %18

18:                                               ; preds = %16
  %19 = load i64, ptr %17, align 8, !tbaa !17
  %20 = add i64 %19, %8
  br label %21

21:                                               ; preds = %18, %16
  %22 = phi i64 [ %20, %18 ], [ %14, %16 ]
  store i64 %22, ptr %17, align 8, !tbaa !17
  br label %23

23:                                               ; preds = %21, %13, %4
  ret void

24:                                               ; preds = %38, %11
  %25 = phi i64 [ 0, %11 ], [ %40, %38 ]
  %26 = phi i64 [ 0, %11 ], [ %41, %38 ]
  %27 = getelementptr inbounds i64, ptr %3, i64 %25
  br i1 %7, label %31, label %28

28:                                               ; preds = %24
  %29 = load i64, ptr %27, align 8, !tbaa !17
  %30 = add i64 %29, %8
  br label %31

31:                                               ; preds = %24, %28
  %32 = phi i64 [ %30, %28 ], [ %25, %24 ]
  store i64 %32, ptr %27, align 8, !tbaa !17
  %33 = or disjoint i64 %25, 1
  %34 = getelementptr inbounds i64, ptr %3, i64 %33
  br i1 %7, label %38, label %35

35:                                               ; preds = %31
  %36 = load i64, ptr %34, align 8, !tbaa !17
  %37 = add i64 %36, %8
  br label %38

38:                                               ; preds = %35, %31
  %39 = phi i64 [ %37, %35 ], [ %33, %31 ]
  store i64 %39, ptr %34, align 8, !tbaa !17
  %40 = add nuw nsw i64 %25, 2
  %41 = add i64 %26, 2
  %42 = icmp eq i64 %41, %12
  br i1 %42, label %13, label %24, !llvm.loop !30
}

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: read) uwtable
define dso_local i32 @fn_hash(i64 noundef %0, ptr noalias nocapture noundef readonly %1) local_unnamed_addr #2 {
  %3 = icmp sgt i64 %0, 0
  br i1 %3, label %4, label %26

4:                                                ; preds = %2
  %5 = and i64 %0, 3
  %6 = icmp ult i64 %0, 4
  br i1 %6, label %9, label %7

7:                                                ; preds = %4
  %8 = and i64 %0, 9223372036854775804
  br label %28

9:                                                ; preds = %28, %4
  %10 = phi i32 [ poison, %4 ], [ %54, %28 ]
  %11 = phi i64 [ 0, %4 ], [ %55, %28 ]
  %12 = phi i32 [ 5381, %4 ], [ %54, %28 ]
  %13 = icmp eq i64 %5, 0
  br i1 %13, label %26, label %14

14:                                               ; preds = %9, %14
  %15 = phi i64 [ %23, %14 ], [ %11, %9 ]
  %16 = phi i32 [ %22, %14 ], [ %12, %9 ]
  %17 = phi i64 [ %24, %14 ], [ 0, %9 ]
  %18 = mul i32 %16, 33
  %19 = getelementptr inbounds i8, ptr %1, i64 %15
  %20 = load i8, ptr %19, align 1, !tbaa !31
  %21 = zext i8 %20 to i32
  %22 = add i32 %18, %21
  %23 = add nuw nsw i64 %15, 1
  %24 = add i64 %17, 1
  %25 = icmp eq i64 %24, %5
  br i1 %25, label %26, label %14, !llvm.loop !32

26:                                               ; preds = %9, %14, %2
  %27 = phi i32 [ 5381, %2 ], [ %10, %9 ], [ %22, %14 ]
  ret i32 %27

28:                                               ; preds = %28, %7
  %29 = phi i64 [ 0, %7 ], [ %55, %28 ]
  %30 = phi i32 [ 5381, %7 ], [ %54, %28 ]
  %31 = phi i64 [ 0, %7 ], [ %56, %28 ]
  %32 = mul i32 %30, 33
  %33 = getelementptr inbounds i8, ptr %1, i64 %29
  %34 = load i8, ptr %33, align 1, !tbaa !31
  %35 = zext i8 %34 to i32
  %36 = add i32 %32, %35
  %37 = or disjoint i64 %29, 1
  %38 = mul i32 %36, 33
  %39 = getelementptr inbounds i8, ptr %1, i64 %37
  %40 = load i8, ptr %39, align 1, !tbaa !31
  %41 = zext i8 %40 to i32
  %42 = add i32 %38, %41
  %43 = or disjoint i64 %29, 2
  %44 = mul i32 %42, 33
  %45 = getelementptr inbounds i8, ptr %1, i64 %43
  %46 = load i8, ptr %45, align 1, !tbaa !31
  %47 = zext i8 %46 to i32
  %48 = add i32 %44, %47
  %49 = or disjoint i64 %29, 3
  %50 = mul i32 %48, 33
  %51 = getelementptr inbounds i8, ptr %1, i64 %49
  %52 = load i8, ptr %51, align 1, !tbaa !31
  %53 = zext i8 %52 to i32
  %54 = add i32 %50, %53
  %55 = add nuw nsw i64 %29, 4
  %56 = add i64 %31, 4
  %57 = icmp eq i64 %56, %8
  br i1 %57, label %9, label %28, !llvm.loop !33
}

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: read) uwtable
define dso_local i64 @fn_count_even(i64 noundef %0, ptr noalias nocapture noundef readonly %1) local_unnamed_addr #2 {
  %3 = icmp sgt i64 %0, 0
  br i1 %3, label %4, label %27

4:                                                ; preds = %2
  %5 = and i64 %0, 3
  %6 = icmp ult i64 %0, 4
  br i1 %6, label %9, label %7

7:                                                ; preds = %4
  %8 = and i64 %0, 9223372036854775804
  br label %29

9:                                                ; preds = %29, %4
  %10 = phi i64 [ poison, %4 ], [ %59, %29 ]
  %11 = phi i64 [ 0, %4 ], [ %60, %29 ]
  %12 = phi i64 [ 0, %4 ], [ %59, %29 ]
  %13 = icmp eq i64 %5, 0
  br i1 %13, label %27, label %14

14:                                               ; preds = %9, %14
  %15 = phi i64 [ %24, %14 ], [ %11, %9 ]
  %16 = phi i64 [ %23, %14 ], [ %12, %9 ]
  %17 = phi i64 [ %25, %14 ], [ 0, %9 ]
  %18 = getelementptr inbounds i32, ptr %1, i64 %15
  %19 = load i32, ptr %18, align 4, !tbaa !8
  %20 = and i32 %19, 1
  %21 = xor i32 %20, 1
  %22 = zext nneg i32 %21 to i64
  %23 = add i64 %16, %22
  %24 = add nuw nsw i64 %15, 1
  %25 = add i64 %17, 1
  %26 = icmp eq i64 %25, %5
  br i1 %26, label %27, label %14, !llvm.loop !34

27:                                               ; preds = %9, %14, %2
  %28 = phi i64 [ 0, %2 ], [ %10, %9 ], [ %23, %14 ]
  ret i64 %28

29:                                               ; preds = %29, %7
  %30 = phi i64 [ 0, %7 ], [ %60, %29 ]
  %31 = phi i64 [ 0, %7 ], [ %59, %29 ]
  %32 = phi i64 [ 0, %7 ], [ %61, %29 ]
  %33 = getelementptr inbounds i32, ptr %1, i64 %30
  %34 = load i32, ptr %33, align 4, !tbaa !8
  %35 = and i32 %34, 1
  %36 = xor i32 %35, 1
  %37 = zext nneg i32 %36 to i64
  %38 = add i64 %31, %37
  %39 = or disjoint i64 %30, 1
  %40 = getelementptr inbounds i32, ptr %1, i64 %39
  %41 = load i32, ptr %40, align 4, !tbaa !8
  %42 = and i32 %41, 1
  %43 = xor i32 %42, 1
  %44 = zext nneg i32 %43 to i64
  %45 = add i64 %38, %44
  %46 = or disjoint i64 %30, 2
  %47 = getelementptr inbounds i32, ptr %1, i64 %46
  %48 = load i32, ptr %47, align 4, !tbaa !8
  %49 = and i32 %48, 1
  %50 = xor i32 %49, 1
  %51 = zext nneg i32 %50 to i64
  %52 = add i64 %45, %51
  %53 = or disjoint i64 %30, 3
  %54 = getelementptr inbounds i32, ptr %1, i64 %53
  %55 = load i32, ptr %54, align 4, !tbaa !8
  %56 = and i32 %55, 1
  %57 = xor i32 %56, 1
  %58 = zext nneg i32 %57 to i64
  %59 = add i64 %52, %58
  %60 = add nuw nsw i64 %30, 4
  %61 = add i64 %32, 4
  %62 = icmp eq i64 %61, %8
  br i1 %62, label %9, label %29, !llvm.loop !35
}

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: readwrite) uwtable
define dso_local void @fn_reverse(i64 noundef %0, ptr noalias nocapture noundef %1) local_unnamed_addr #3 {
  %3 = sdiv i64 %0, 2
  %4 = getelementptr i64, ptr %1, i64 %0
  %5 = icmp sgt i64 %0, 1
  br i1 %5, label %6, label %21

6:                                                ; preds = %2
  %7 = and i64 %3, 1
  %8 = and i64 %0, 9223372036854775806
  %9 = icmp eq i64 %8, 2
  br i1 %9, label %12, label %10

10:                                               ; preds = %6
  %11 = and i64 %3, 4611686018427387902
  br label %22

12:                                               ; preds = %22, %6
  %13 = phi i64 [ 0, %6 ], [ %36, %22 ]
  %14 = icmp eq i64 %7, 0
  br i1 %14, label %21, label %15

15:                                               ; preds = %12
  %16 = getelementptr inbounds i64, ptr %1, i64 %13
  %17 = load i64, ptr %16, align 8, !tbaa !17
  %18 = xor i64 %13, -1
  %19 = getelementptr i64, ptr %4, i64 %18
  %20 = load i64, ptr %19, align 8, !tbaa !17
  store i64 %20, ptr %16, align 8, !tbaa !17
  store i64 %17, ptr %19, align 8, !tbaa !17
  br label %21

21:                                               ; preds = %15, %12, %2
  ret void

22:                                               ; preds = %22, %10
  %23 = phi i64 [ 0, %10 ], [ %36, %22 ]
  %24 = phi i64 [ 0, %10 ], [ %37, %22 ]
  %25 = getelementptr inbounds i64, ptr %1, i64 %23
  %26 = load i64, ptr %25, align 8, !tbaa !17
  %27 = xor i64 %23, -1
  %28 = getelementptr i64, ptr %4, i64 %27
  %29 = load i64, ptr %28, align 8, !tbaa !17
  store i64 %29, ptr %25, align 8, !tbaa !17
  store i64 %26, ptr %28, align 8, !tbaa !17
  %30 = or disjoint i64 %23, 1
  %31 = getelementptr inbounds i64, ptr %1, i64 %30
  %32 = load i64, ptr %31, align 8, !tbaa !17
  %33 = xor i64 %23, -2
  %34 = getelementptr i64, ptr %4, i64 %33
  %35 = load i64, ptr %34, align 8, !tbaa !17
  store i64 %35, ptr %31, align 8, !tbaa !17
  store i64 %32, ptr %34, align 8, !tbaa !17
  %36 = add nuw nsw i64 %23, 2
  %37 = add i64 %24, 2
  %38 = icmp eq i64 %37, %11
  br i1 %38, label %12, label %22, !llvm.loop !36
}

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: readwrite) uwtable
define dso_local void @fn_smooth(i64 noundef %0, ptr noalias nocapture noundef writeonly %1, ptr noalias nocapture noundef readonly %2) local_unnamed_addr #3 {
  %4 = icmp sgt i64 %0, 2
  br i1 %4, label %5, label %28

5:                                                ; preds = %3
  %6 = getelementptr i8, ptr %2, i64 8
  %7 = load double, ptr %6, align 8, !tbaa !14
  %8 = getelementptr i8, ptr %2, i64 -8
  %9 = and i64 %0, 1
  %10 = icmp eq i64 %0, 3
  br i1 %10, label %14, label %11

11:                                               ; preds = %5
  %12 = and i64 %0, 9223372036854775806
  %13 = add nsw i64 %12, -4
  br label %29

14:                                               ; preds = %29, %5
  %15 = phi double [ %7, %5 ], [ %47, %29 ]
  %16 = phi i64 [ 1, %5 ], [ %45, %29 ]
  %17 = icmp eq i64 %9, 0
  br i1 %17, label %28, label %18

18:                                               ; preds = %14
  %19 = getelementptr double, ptr %8, i64 %16
  %20 = load double, ptr %19, align 8, !tbaa !14
  %21 = fadd double %20, %15
  %22 = getelementptr double, ptr %2, i64 %16
  %23 = getelementptr i8, ptr %22, i64 8
  %24 = load double, ptr %23, align 8, !tbaa !14
  %25 = fadd double %21, %24
  %26 = fmul double %25, 2.500000e-01
  %27 = getelementptr inbounds double, ptr %1, i64 %16
  store double %26, ptr %27, align 8, !tbaa !14
  br label %28

28:                                               ; preds = %18, %14, %3
  ret void

29:                                               ; preds = %29, %11
  %30 = phi double [ %7, %11 ], [ %47, %29 ]
  %31 = phi i64 [ 1, %11 ], [ %45, %29 ]
  %32 = phi i64 [ 0, %11 ], [ %51, %29 ]
  %33 = getelementptr double, ptr %8, i64 %31
  %34 = load double, ptr %33, align 8, !tbaa !14
  %35 = fadd double %34, %30
  %36 = add nuw nsw i64 %31, 1
  %37 = getelementptr inbounds double, ptr %2, i64 %36
  %38 = load double, ptr %37, align 8, !tbaa !14
  %39 = fadd double %35, %38
  %40 = fmul double %39, 2.500000e-01
  %41 = getelementptr inbounds double, ptr %1, i64 %31
  store double %40, ptr %41, align 8, !tbaa !14
  %42 = getelementptr double, ptr %2, i64 %31
  %43 = load double, ptr %42, align 8, !tbaa !14
  %44 = fadd double %43, %38
  %45 = add nuw nsw i64 %31, 2
  %46 = getelementptr inbounds double, ptr %2, i64 %45
  %47 = load double, ptr %46, align 8, !tbaa !14
  %48 = fadd double %44, %47
  %49 = fmul double %48, 2.500000e-01
  %50 = getelementptr inbounds double, ptr %1, i64 %36
  store double %49, ptr %50, align 8, !tbaa !14
  %51 = add i64 %32, 2
  %52 = icmp eq i64 %32, %13
  br i1 %52, label %14, label %29, !llvm.loop !37
}

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: readwrite) uwtable
define dso_local void @fn_matvec(i64 noundef %0, i64 noundef %1, ptr noalias nocapture noundef writeonly %2, ptr noalias nocapture noundef readonly %3, ptr noalias nocapture noundef readonly %4) local_unnamed_addr #3 {
  %6 = icmp sgt i64 %0, 0
  br i1 %6, label %7, label %13

7:                                                ; preds = %5
  %8 = icmp sgt i64 %1, 0
  %9 = and i64 %1, 3
  %10 = icmp ult i64 %1, 4
  %11 = and i64 %1, 9223372036854775804
  %12 = icmp eq i64 %9, 0
  br label %14

13:                                               ; preds = %39, %5
  ret void

14:                                               ; preds = %7, %39
  %15 = phi i64 [ 0, %7 ], [ %40, %39 ]
  %16 = getelementptr inbounds i64, ptr %2, i64 %15
  store i64 0, ptr %16, align 8, !tbaa !17
  br i1 %8, label %17, label %39

17:                                               ; preds = %14
  %18 = mul i64 %15, %1
  %19 = getelementptr i64, ptr %3, i64 %18
  br i1 %10, label %20, label %42

20:                                               ; preds = %42, %17
  %21 = phi i64 [ poison, %17 ], [ %72, %42 ]
  %22 = phi i64 [ 0, %17 ], [ %72, %42 ]
  %23 = phi i64 [ 0, %17 ], [ %73, %42 ]
  br i1 %12, label %37, label %24

24:                                               ; preds = %20, %24
  %25 = phi i64 [ %33, %24 ], [ %22, %20 ]
  %26 = phi i64 [ %34, %24 ], [ %23, %20 ]
  %27 = phi i64 [ %35, %24 ], [ 0, %20 ]
  %28 = getelementptr i64, ptr %19, i64 %26
  %29 = load i64, ptr %28, align 8, !tbaa !17
  %30 = getelementptr inbounds i64, ptr %4, i64 %26
  %31 = load i64, ptr %30, align 8, !tbaa !17
  %32 = mul i64 %31, %29
  %33 = add i64 %32, %25
  %34 = add nuw nsw i64 %26, 1
  %35 = add i64 %27, 1
  %36 = icmp eq i64 %35, %9
  br i1 %36, label %37, label %24, !llvm.loop !38

37:                                               ; preds = %24, %20
  %38 = phi i64 [ %21, %20 ], [ %33, %24 ]
  store i64 %38, ptr %16, align 8, !tbaa !17
  br label %39

39:                                               ; preds = %37, %14
  %40 = add nuw nsw i64 %15, 1
  %41 = icmp eq i64 %40, %0
  br i1 %41, label %13, label %14, !llvm.loop !39

42:                                               ; preds = %17, %42
  %43 = phi i64 [ %72, %42 ], [ 0, %17 ]
  %44 = phi i64 [ %73, %42 ], [ 0, %17 ]
  %45 = phi i64 [ %74, %42 ], [ 0, %17 ]
  %46 = getelementptr i64, ptr %19, i64 %44
  %47 = load i64, ptr %46, align 8, !tbaa !17
  %48 = getelementptr inbounds i64, ptr %4, i64 %44
  %49 = load i64, ptr %48, align 8, !tbaa !17
  %50 = mul i64 %49, %47
  %51 = add i64 %50, %43
  %52 = or disjoint i64 %44, 1
  %53 = getelementptr i64, ptr %19, i64 %52
  %54 = load i64, ptr %53, align 8, !tbaa !17
  %55 = getelementptr inbounds i64, ptr %4, i64 %52
  %56 = load i64, ptr %55, align 8, !tbaa !17
  %57 = mul i64 %56, %54
  %58 = add i64 %57, %51
  %59 = or disjoint i64 %44, 2
  %60 = getelementptr i64, ptr %19, i64 %59
  %61 = load i64, ptr %60, align 8, !tbaa !17
  %62 = getelementptr inbounds i64, ptr %4, i64 %59
  %63 = load i64, ptr %62, align 8, !tbaa !17
  %64 = mul i64 %63, %61
  %65 = add i64 %64, %58
  %66 = or disjoint i64 %44, 3
  %67 = getelementptr i64, ptr %19, i64 %66
  %68 = load i64, ptr %67, align 8, !tbaa !17
  %69 = getelementptr inbounds i64, ptr %4, i64 %66
  %70 = load i64, ptr %69, align 8, !tbaa !17
  %71 = mul i64 %70, %68
  %72 = add i64 %71, %65
  %73 = add nuw nsw i64 %44, 4
  %74 = add i64 %45, 4
  %75 = icmp eq i64 %74, %11
  br i1 %75, label %20, label %42, !llvm.loop !40
}

; Function Attrs: nofree norecurse nosync nounwind memory(none) uwtable
define dso_local i64 @fn_collatz(i64 noundef %0) local_unnamed_addr #0 {
  %2 = icmp ugt i64 %0, 1
  br i1 %2, label %3, label %16

3:                                                ; preds = %1, %3
  %4 = phi i64 [ %12, %3 ], [ 0, %1 ]
  %5 = phi i64 [ %11, %3 ], [ %0, %1 ]
  %6 = and i64 %5, 1
  %7 = icmp eq i64 %6, 0
  %8 = lshr exact i64 %5, 1
  %9 = mul i64 %5, 3
  %10 = add i64 %9, 1
  %11 = select i1 %7, i64 %8, i64 %10
  %12 = add nuw nsw i64 %4, 1
  %13 = icmp ugt i64 %11, 1
  %14 = icmp ult i64 %4, 99
  %15 = select i1 %13, i1 %14, i1 false
  br i1 %15, label %3, label %16, !llvm.loop !41

16:                                               ; preds = %3, %1
  %17 = phi i64 [ 0, %1 ], [ %12, %3 ]
  ret i64 %17
}

; Function Attrs: nofree norecurse nosync nounwind memory(none) uwtable
define dso_local i64 @fn_factorial(i64 noundef %0) local_unnamed_addr #0 {
  %2 = icmp slt i64 %0, 2
  br i1 %2, label %45, label %3

3:                                                ; preds = %1
  %4 = add nsw i64 %0, -1
  %5 = add nsw i64 %0, -2
  %6 = and i64 %4, 7
  %7 = icmp ult i64 %5, 7
  br i1 %7, label %32, label %8

8:                                                ; preds = %3
  %9 = and i64 %4, -8
  br label %10

10:                                               ; preds = %10, %8
  %11 = phi i64 [ %0, %8 ], [ %28, %10 ]
  %12 = phi i64 [ 1, %8 ], [ %29, %10 ]
  %13 = phi i64 [ 0, %8 ], [ %30, %10 ]
  %14 = add nsw i64 %11, -1
  %15 = mul i64 %11, %12
  %16 = add nsw i64 %11, -2
  %17 = mul i64 %14, %15
  %18 = add nsw i64 %11, -3
  %19 = mul i64 %16, %17
  %20 = add nsw i64 %11, -4
  %21 = mul i64 %18, %19
  %22 = add nsw i64 %11, -5
  %23 = mul i64 %20, %21
  %24 = add nsw i64 %11, -6
  %25 = mul i64 %22, %23
  %26 = add nsw i64 %11, -7
  %27 = mul i64 %24, %25
  %28 = add nsw i64 %11, -8
  %29 = mul i64 %26, %27
  %30 = add i64 %13, 8
  %31 = icmp eq i64 %30, %9
  br i1 %31, label %32, label %10

32:                                               ; preds = %10, %3
  %33 = phi i64 [ poison, %3 ], [ %29, %10 ]
  %34 = phi i64 [ %0, %3 ], [ %28, %10 ]
  %35 = phi i64 [ 1, %3 ], [ %29, %10 ]
  %36 = icmp eq i64 %6, 0
  br i1 %36, label %45, label %37

37:                                               ; preds = %32, %37
  %38 = phi i64 [ %41, %37 ], [ %34, %32 ]
  %39 = phi i64 [ %42, %37 ], [ %35, %32 ]
  %40 = phi i64 [ %43, %37 ], [ 0, %32 ]
  %41 = add nsw i64 %38, -1
  %42 = mul i64 %38, %39
  %43 = add i64 %40, 1
  %44 = icmp eq i64 %43, %6
  br i1 %44, label %45, label %37, !llvm.loop !42

45:                                               ; preds = %32, %37, %1
  %46 = phi i64 [ 1, %1 ], [ %33, %32 ], [ %42, %37 ]
  ret i64 %46
}

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.fshl.i32(i32, i32, i32) #4

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i64 @llvm.smax.i64(i64, i64) #4

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.smin.i32(i32, i32) #4

attributes #0 = { nofree norecurse nosync nounwind memory(none) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { mustprogress nofree norecurse nosync nounwind willreturn memory(none) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #2 = { nofree norecurse nosync nounwind memory(argmem: read) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #3 = { nofree norecurse nosync nounwind memory(argmem: readwrite) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #4 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }

!llvm.module.flags = !{!0, !1, !2, !3}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 8, !"PIC Level", i32 2}
!2 = !{i32 7, !"PIE Level", i32 2}
!3 = !{i32 7, !"uwtable", i32 2}
!4 = distinct !{!4, !5}
!5 = !{!"llvm.loop.unroll.disable"}
!6 = distinct !{!6, !7}
!7 = !{!"llvm.loop.mustprogress"}
!8 = !{!9, !9, i64 0}
!9 = !{!"int", !10, i64 0}
!10 = !{!"omnipotent char", !11, i64 0}
!11 = !{!"Simple C/C++ TBAA"}
!12 = distinct !{!12, !5}
!13 = distinct !{!13, !7}
!14 = !{!15, !15, i64 0}
!15 = !{!"double", !10, i64 0}
!16 = distinct !{!16, !7}
!17 = !{!18, !18, i64 0}
!18 = !{!"long", !10, i64 0}
!19 = distinct !{!19, !5}
!20 = distinct !{!20, !7}
!21 = distinct !{!21, !7}
!22 = distinct !{!22, !5}
!23 = distinct !{!23, !7}
!24 = distinct !{!24, !7}
!25 = distinct !{!25, !7}
!26 = distinct !{!26, !5}
!27 = distinct !{!27, !7}
!28 = distinct !{!28, !7}
!29 = distinct !{!29, !7}
!30 = distinct !{!30, !7}
!31 = !{!10, !10, i64 0}
!32 = distinct !{!32, !5}
!33 = distinct !{!33, !7}
!34 = distinct !{!34, !5}
!35 = distinct !{!35, !7}
!36 = distinct !{!36, !7}
!37 = distinct !{!37, !7}
!38 = distinct !{!38, !5}
!39 = distinct !{!39, !7}
!40 = distinct !{!40, !7}
!41 = distinct !{!41, !7}
!42 = distinct !{!42, !5}
